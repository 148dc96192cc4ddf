// Tries a kernel's symbol, then its signature, then what a patch makes of that.
#include "regtrim/Toolchain/KernelLookup.h"

#include "regtrim/Core/TemplateText.h"
#include "regtrim/MachineCode/Symbol.h"
#include "regtrim/Support/Cache.h"

using namespace llvm;

namespace regtrim {

const KernelTable::value_type *KernelLookup::find(const std::string &Symbol,
                                                  StringRef Signature) {
  if (const auto Found = Kernels.find(Symbol); Found != Kernels.end())
    return &*Found;
  if (BySignature.empty())
    for (const auto &Each : Kernels)
      BySignature.try_emplace(demangleKernel(Each.first).Signature, &Each);
  if (const auto *Same = BySignature.lookup(Signature))
    return Same;
  if (const auto *Parts = findParts(Signature))
    return Parts;
  // A cap in a framework's policy is a part of its launcher's name.
  if (ByUncapped.empty())
    for (const auto &Each : BySignature)
      if (const auto [Known, IsNew] = ByUncapped.try_emplace(
              withoutPolicyCap(Each.first()), Each.second);
          !IsNew)
        Known->second = nullptr;
  return ByUncapped.lookup(withoutPolicyCap(Signature));
}

const KernelTable::value_type *KernelLookup::findParts(StringRef Signature) {
  const auto *First = BySignature.lookup(nameOfPart(Signature, 0));
  if (!First)
    return nullptr;
  auto &Whole = *Sequences.insert_or_assign(First->first, First->second).first;
  for (int Part = 1;
       const auto *Next = BySignature.lookup(nameOfPart(Signature, Part));
       ++Part)
    addToSequence(Whole.second, Next->first, Next->second);
  return &Whole;
}

void addToSequence(Resources &Earlier, const std::string &Symbol,
                   const Resources &Later) {
  for (const auto Most : {&Resources::Registers, &Resources::Stack,
                          &Resources::Shared, &Resources::CalleeStack})
    Earlier.*Most = std::max(Earlier.*Most, Later.*Most);
  for (const auto Sum : {&Resources::SpillStores, &Resources::SpillLoads,
                         &Resources::CalleeSpillStores,
                         &Resources::CalleeSpillLoads, &Resources::CodeBytes})
    Earlier.*Sum = std::max(Earlier.*Sum, 0) + std::max(Later.*Sum, 0);
  for (const auto Sum : {&StaticWork::Instructions, &StaticWork::Loads,
                         &StaticWork::LoadWaits, &StaticWork::ScratchAccesses})
    Earlier.Work.*Sum += Later.Work.*Sum;
  Earlier.CodeHash = Digest().add(Earlier.CodeHash).add(Later.CodeHash).hex();
  Earlier.LaterSymbols.push_back(Symbol);
  append_range(Earlier.Messages, Later.Messages);
}

} // namespace regtrim
