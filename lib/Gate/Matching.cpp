#include "regtrim/Gate/Matching.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {
namespace {

/// What two kernels may have in common, besides their architecture.
enum Trait : unsigned {
  Name = 1,
  Parameters = 2,
  File = 4,
  FileName = 8,
  Object = 16,
  Counts = 32,
  /// For a kernel that runs a lambda: its name without the signature of the
  /// function around the lambda, and without what the lambda captures.
  LambdaHost = 64
};

/// From the best evidence to the worst.
constexpr unsigned Stages[] = {Name | Parameters | File | Object,
                               Name | Parameters | File,
                               Name | File | Object,
                               Name | File,
                               Name | Parameters | FileName,
                               Name | FileName,
                               Name | Parameters,
                               Name,
                               LambdaHost | File,
                               LambdaHost,
                               Parameters | Counts | File};

/// nvcc spells a lambda `__nv_dl_tag<void (*)(int), &host(int), 1u>`.
std::string lambdaHostOf(StringRef Instance) {
  if (!Instance.contains("__nv_"))
    return "";
  static const Regex Tag("__nv_dl_[a-z_]*tag<[^&]*(&[,)][^&]*)*&\\(?"
                         "([^,()]+)");
  SmallVector<StringRef> Parts;
  if (!Tag.match(Instance, &Parts))
    return "";
  return namesOfKernel(Instance)[1] + " " + Parts[2].str();
}

/// Empty if \p Kernel lacks one of the traits.
std::vector<std::string> keyOf(const KernelRecord &Kernel, unsigned Traits) {
  std::vector<std::string> Key = {Kernel.Arch};
  const std::pair<Trait, StringRef> Texts[] = {
      {Name, Kernel.Name},
      {Parameters, Kernel.Parameters},
      {File, Kernel.File},
      {FileName, sys::path::filename(Kernel.File)},
      {Object, Kernel.Object}};
  for (const auto &[Which, Text] : Texts)
    if (Traits & Which)
      Key.emplace_back(Text);
  if (Traits & Counts)
    Key.push_back(formatv("{0} {1} {2} {3}", Kernel.Registers,
                          Kernel.SpillBytes, Kernel.StackBytes, Kernel.Shared));
  if (Traits & LambdaHost &&
      Key.emplace_back(lambdaHostOf(Kernel.Name)).empty())
    return {};
  return Key;
}

struct Matcher {
  ArrayRef<KernelRecord> Old, New;
  function_ref<bool(const KernelRecord &)> MayHaveMoved;
  std::vector<std::optional<size_t>> Was =
      std::vector<std::optional<size_t>>(New.size());
  std::vector<bool> Taken = std::vector<bool>(Old.size());

  void pairBy(unsigned Traits) {
    using Numbers = std::vector<size_t>;
    std::map<std::vector<std::string>, std::pair<Numbers, Numbers>> Groups;
    const bool Stays = (Traits & Name) && (Traits & File);
    for (const auto [Number, Each] : enumerate(Old))
      if (!Taken[Number] && (Stays || MayHaveMoved(Each)))
        Groups[keyOf(Each, Traits)].first.push_back(Number);
    for (const auto [Number, Each] : enumerate(New))
      if (!Was[Number])
        Groups[keyOf(Each, Traits)].second.push_back(Number);
    Groups.erase(std::vector<std::string>());

    // Where several cannot be told apart, the heaviest goes with the heaviest.
    auto HeaviestFirst = [](ArrayRef<KernelRecord> Kernels) {
      return [Kernels](size_t One, size_t Other) {
        const KernelRecord &A = Kernels[One], &B = Kernels[Other];
        return std::tie(A.SpillBytes, A.StackBytes, A.Registers) >
               std::tie(B.SpillBytes, B.StackBytes, B.Registers);
      };
    };
    for (auto &[Before, After] : make_second_range(Groups)) {
      stable_sort(Before, HeaviestFirst(Old));
      stable_sort(After, HeaviestFirst(New));
      for (const auto [From, To] : zip(Before, After)) {
        Taken[From] = true;
        Was[To] = From;
      }
    }
  }
};

} // namespace

std::vector<std::optional<size_t>>
matchKernels(ArrayRef<KernelRecord> Old, ArrayRef<KernelRecord> New,
             function_ref<bool(const KernelRecord &)> MayHaveMoved) {
  Matcher Work = {Old, New, MayHaveMoved};
  for (const unsigned Traits : Stages) {
    // Among equals, one whose counts have not changed is the likeliest.
    Work.pairBy(Traits | Counts);
    Work.pairBy(Traits);
  }
  return std::move(Work.Was);
}

} // namespace regtrim
