"""HTTP, browser rendering, the address policy and politeness."""
