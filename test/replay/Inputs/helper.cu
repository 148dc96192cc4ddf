// The other file of linked.cu.
__constant__ float gain = 3;

__device__ float scaled(float value) { return gain * value + 1; }
