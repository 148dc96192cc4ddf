// The replayer's own kernels. regtrim compiles them with the user's nvcc, so that
// the user's driver can run them.
#include "Kernels.h"

using namespace regtrim;

static __device__ uint64_t firstIndex() { return blockIdx.y * HelperThreads + threadIdx.x; }
constexpr uint64_t Stride = BlocksPerItem * HelperThreads;

extern "C" __global__ void restorePages(const PagePair *Pages, uint64_t Bytes) {
  auto *Live = reinterpret_cast<uint4 *>(Pages[blockIdx.x].Live);
  const auto *Copy = reinterpret_cast<const uint4 *>(Pages[blockIdx.x].Copy);
  for (uint64_t Index = firstIndex(); Index < Bytes / sizeof(uint4); Index += Stride)
    Live[Index] = Copy[Index];
}

extern "C" __global__ void flagChangedPages(const PagePair *Pages, uint64_t Bytes, char *Changed) {
  const auto *Live = reinterpret_cast<const uint4 *>(Pages[blockIdx.x].Live);
  const auto *Copy = reinterpret_cast<const uint4 *>(Pages[blockIdx.x].Copy);
  unsigned Bits = 0;
  for (uint64_t Index = firstIndex(); Index < Bytes / sizeof(uint4); Index += Stride) {
    const uint4 A = Live[Index], B = Copy[Index];
    Bits |= (A.x ^ B.x) | (A.y ^ B.y) | (A.z ^ B.z) | (A.w ^ B.w);
  }
  if (Bits)
    Changed[blockIdx.x] = 1;
}

static __device__ uint64_t bitsAt(uint64_t Address, unsigned Size) {
  switch (Size) {
  case 8:
    return *reinterpret_cast<const uint64_t *>(Address);
  case 4:
    return *reinterpret_cast<const uint32_t *>(Address);
  case 2:
    return *reinterpret_cast<const uint16_t *>(Address);
  default:
    return *reinterpret_cast<const uint8_t *>(Address);
  }
}

// Doubles that are not negative are ordered as their bits are.
static __device__ void raiseTo(double &Largest, double Value) {
  atomicMax(reinterpret_cast<long long *>(&Largest), __double_as_longlong(Value));
}

extern "C" __global__ void tallyPieces(const Piece *Pieces, Tolerance Allowed, DifferenceTally *Tallies) {
  const Piece Own = Pieces[blockIdx.x];
  const unsigned Size = sizeOf(Own.Type);
  DifferenceTally Mine = {};
  for (uint64_t Offset = firstIndex() * Size; Offset < Own.Bytes; Offset += Stride * Size)
    tallyElement(Own.Type, bitsAt(Own.Expected + Offset, Size), bitsAt(Own.Actual + Offset, Size), Allowed, Mine);
  if (!Mine.Differing)
    return;
  DifferenceTally &Total = Tallies[Own.Tally];
  atomicAdd(&Total.Differing, Mine.Differing);
  atomicAdd(&Total.BeyondTolerance, Mine.BeyondTolerance);
  raiseTo(Total.LargestAbsolute, Mine.LargestAbsolute);
  raiseTo(Total.LargestRelative, Mine.LargestRelative);
}

extern "C" __global__ void mergeChanges(char *Into, const char *After, const char *Before, uint64_t Bytes) {
  for (uint64_t Index = firstIndex(); Index < Bytes; Index += Stride)
    if (After[Index] != Before[Index])
      Into[Index] = After[Index];
}

// Reading leaves the cache with nothing to write back during the timed launch.
extern "C" __global__ void evictCache(uint4 *Zeros, uint64_t BytesPerItem) {
  uint4 *Own = Zeros + blockIdx.x * BytesPerItem / sizeof(uint4);
  unsigned Bits = 0;
  for (uint64_t Index = firstIndex(); Index < BytesPerItem / sizeof(uint4); Index += Stride) {
    const uint4 Word = Own[Index];
    Bits |= Word.x | Word.y | Word.z | Word.w;
  }
  if (Bits)
    Own->x = 0;
}
