"""Turns a CUDA source file into a CPU executable."""
