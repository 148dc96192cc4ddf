// A table of literals leaves the stack, although occupancy is full already.
// RUN: regtrim fix --no-database --arch sm_80 -j1 --block-size 256 --format json %s -o %t.cu | %query \
// RUN:   "(k['before']['stack'], k['after']['stack'], k['results']) == (128, 0, 'same')"
// RUN: grep '^  static const float gains' %t.cu
__device__ inline float gain_of(int band) {
  float gains[32] = {1.0000f, 0.7299f, 0.5747f, 0.4739f, 0.4032f, 0.3509f, 0.3106f, 0.2786f, 0.2525f, 0.2309f, 0.2128f, 0.1972f, 0.1838f, 0.1721f, 0.1618f, 0.1527f, 0.1445f, 0.1372f, 0.1305f, 0.1245f, 0.1190f, 0.1140f, 0.1094f, 0.1052f, 0.1012f, 0.0976f, 0.0942f, 0.0910f, 0.0880f, 0.0853f, 0.0826f, 0.0802f};
  return gains[band & 31];
}
__global__ void equalise(const int *band, float *sample) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  sample[i] *= gain_of(band[i]);
}
