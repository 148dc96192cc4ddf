// Kernels that read textures, before and after an edit. PICK chooses the version. Each multiplies and
// adds, so that its machine code has to be run too.
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) \
  __global__ void name(cudaTextureObject_t image, cudaTextureObject_t other, const float* in, float* out)
// A hint about the cache makes the machine code differ.
#define AT(k) PICK(in[I + k], __ldcs(in + I + k))

KERNEL(right_fetch) { out[I] = tex1Dfetch<float>(image, I) * AT(0) + in[0]; }
KERNEL(right_components) {
  const float4 v = tex1Dfetch<float4>(image, I + 1);
  out[I] = v.x * AT(0) + v.y / v.w;
}
KERNEL(right_double) {
  const int2 v = tex1Dfetch<int2>(image, I);
  out[I] = __hiloint2double(v.y & 0x400fffff | 0x40000000, v.x) * AT(0) + in[0];
}
KERNEL(right_line) { out[I] = tex1D<float>(image, AT(0)) * in[1] + in[0]; }
KERNEL(right_plane) {
  const float4 v = tex2D<float4>(image, AT(0), AT(1));
  out[I] = v.x * v.y + v.z / v.w;
}
KERNEL(right_fused_coordinates) {
  out[I] = tex3D<float>(image, AT(0) * in[0] + in[1], AT(1), 0.5f) * tex3D<float>(other, AT(2), 0, 1) + in[2];
}
KERNEL(right_layer) { out[I] = tex2DLayered<float>(image, AT(0), AT(1), I) * in[1] + in[0]; }
KERNEL(right_level) { out[I] = tex2DLod<float>(image, AT(0), AT(1), AT(2)) * in[1] + in[0]; }
KERNEL(right_first_level) { out[I] = tex2DLod<float>(image, AT(0), AT(1), 0) * in[1] + in[0]; }

KERNEL(wrong_texture) { out[I] = tex2D<float>(PICK(image, other), in[I], in[I + 1]); }
KERNEL(wrong_element) { out[I] = tex1Dfetch<float>(image, I + PICK(0, 1)); }
KERNEL(wrong_order) { out[I] = tex2D<float>(image, in[I + PICK(0, 1)], in[I + PICK(1, 0)]); }
KERNEL(wrong_centre) { out[I] = tex3D<float>(image, in[I], in[I + 1], I + PICK(0.5f, 0.5001f)); }
KERNEL(wrong_component) { out[I] = tex2D<float4>(image, in[I], 0).PICK(y, z); }
KERNEL(wrong_layer) { out[I] = tex1DLayered<float>(image, in[I], PICK(1, 2)); }
KERNEL(wrong_level) { out[I] = tex2DLod<float>(image, in[I], 0, PICK(0, 1)); }
KERNEL(wrong_first_level) { out[I] = PICK(tex2D<float>(image, in[I], 0), tex2DLod<float>(image, in[I], 0, 0)); }
KERNEL(wrong_kind_of_coordinate) { out[I] = PICK(tex1Dfetch<float>(image, I), tex1DLod<float>(image, __int_as_float(I), 0)); }
