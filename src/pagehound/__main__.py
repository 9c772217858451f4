from pagehound.cli import main

main()
