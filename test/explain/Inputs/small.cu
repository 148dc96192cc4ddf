__device__ inline float twice(float value) { return value / (value + 1); }

static __global__ void small(const volatile float *in, volatile float *out) {
	float first = in[0];
	float second = in[1];
	out[0] = twice(second);
	out[1] = first;
}

void launch(float *data) { small<<<1, 32>>>(data, data); }
