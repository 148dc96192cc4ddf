// The main file of the precompiled CUDA headers.
