// A body is the set of its runs of three tokens. Its hash lists the smallest
// hashes of those, which are a fair sample to compare with another body's
// (Broder, "On the resemblance and containment of documents", 1997).
#include "regtrim/Core/KernelIdentity.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace llvm;

namespace regtrim {

static constexpr size_t RunLength = 3, MostSamples = 32, SampleDigits = 4;

/// Nearly every kernel computes its index alike, so that says nothing about it.
static bool isBuiltInIndex(StringRef Token) {
  return is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, Token);
}

std::string hashBody(ArrayRef<StringRef> Tokens) {
  std::set<uint16_t> Samples;
  for (size_t At = 0; At < Tokens.size(); ++At) {
    const ArrayRef<StringRef> Run = Tokens.drop_front(At).take_front(RunLength);
    const bool NamesIndex =
        any_of(Run, isBuiltInIndex) || (At && isBuiltInIndex(Tokens[At - 1]));
    if (!NamesIndex && (!At || Run.size() == RunLength))
      Samples.insert(static_cast<uint16_t>(xxh3_64bits(join(Run, " "))));
  }
  std::string Hash;
  for (const uint16_t Each : Samples)
    if (Hash.size() < MostSamples * SampleDigits)
      Hash += utohexstr(Each, /*LowerCase=*/true, SampleDigits);
  // An empty hash would stand for an unknown body.
  return Hash.empty() ? std::string(SampleDigits, '0') : Hash;
}

/// Their digits sort as their values do.
static std::set<StringRef> samplesIn(StringRef Hash) {
  std::set<StringRef> Samples;
  for (; !Hash.empty(); Hash = Hash.substr(SampleDigits))
    Samples.insert(Hash.take_front(SampleDigits));
  return Samples;
}

BodyOverlap overlapOf(StringRef OneHash, StringRef OtherHash) {
  std::set<StringRef> One = samplesIn(OneHash), Other = samplesIn(OtherHash);
  // A full sample says nothing of the values past its last.
  StringRef Limit = "ffff";
  for (const std::set<StringRef> *Each : {&One, &Other})
    if (Each->size() >= MostSamples)
      Limit = std::min(Limit, *Each->rbegin());
  for (std::set<StringRef> *Each : {&One, &Other})
    Each->erase(Each->upper_bound(Limit), Each->end());
  const size_t Shared = set_intersection(One, Other).size();
  if (!Shared)
    return {};
  auto ShareOf = [&](size_t Whole) {
    return static_cast<double>(Shared) / static_cast<double>(Whole);
  };
  return {.OfBoth = ShareOf(One.size() + Other.size() - Shared),
          .OfSmaller = ShareOf(std::min(One.size(), Other.size())),
          .Samples = static_cast<unsigned>(Shared)};
}

} // namespace regtrim
