#include <cstdio>

template <int Size, class T> __global__ void gather(const volatile T *in, volatile T *out) {
  T row[Size]; // </script><img src=x onerror="window.injected = 1"> &amp; {{{style}}} <!--
  for (int j = 0; j < Size; j++)
    row[j] = in[j];
  for (int j = 0; j < Size; j++)
    out[j] = row[Size - 1 - j];
}
template __global__ void gather<8, float>(const volatile float *, volatile float *);
template __global__ void gather<60, double>(const volatile double *, volatile double *);

__global__ void lookup(float *data, int pick) {
  float table[16];
  for (int j = 0; j < 16; j++) table[j] = data[j];
  table[threadIdx.x] += table[pick];
  if (table[pick] < 0) printf("</td><script>window.injected = 1</script>\n");
}
