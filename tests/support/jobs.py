"""Work for the pool's tests, in a module that a worker can import."""

import os


def double(number, progress):
    return 2 * number


def crash(number, progress):
    os._exit(70)


def process_id(progress):
    return os.getpid()


def niceness(progress):
    return os.nice(0)


def unsendable(number, progress):
    return lambda: number
