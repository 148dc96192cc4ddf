"""The failure that the command line reports without a traceback."""


class BuildError(Exception):
    """The program cannot be built for the CPU."""
