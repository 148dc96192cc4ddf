#include "KeptResults.h"

#include "regtrim/Toolchain/Cubin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace regtrim {
namespace {

template <typename MaybeConst> auto countsOf(MaybeConst &Used) {
  return std::array{&Used.Registers,
                    &Used.SpillStores,
                    &Used.SpillLoads,
                    &Used.Stack,
                    &Used.Shared,
                    &Used.Barriers,
                    &Used.CalleeSpillStores,
                    &Used.CalleeSpillLoads,
                    &Used.CalleeStack,
                    &Used.CodeBytes,
                    &Used.Work.Instructions,
                    &Used.Work.Loads,
                    &Used.Work.LoadWaits,
                    &Used.Work.ScratchAccesses};
}

std::string encode(const Compilation &Result) {
  json::Object Kernels;
  for (const auto &[Symbol, Used] : Result.Kernels) {
    json::Array Numbers;
    for (const int *Count : countsOf(Used))
      Numbers.push_back(*Count);
    Kernels[Symbol] = json::Object{{"counts", std::move(Numbers)},
                                   {"code", Used.CodeHash},
                                   {"provisional", Used.Provisional}};
  }
  json::Object Functions;
  for (const auto &[Symbol, Each] : Result.Functions)
    Functions[Symbol] = json::Object{{"stack", Each.Stack},
                                     {"stores", Each.SpillStores},
                                     {"loads", Each.SpillLoads},
                                     {"callees", Each.Callees}};
  return formatv("{0}", json::Value(json::Object{
                            {"functions", std::move(Functions)},
                            {"diagnostics", toHex(Result.Diagnostics)},
                            {"seconds", Result.Seconds},
                            {"kernels", std::move(Kernels)}}));
}

} // namespace

// Found by llvm::json through argument-dependent lookup.
static bool fromJSON(const json::Value &Value, Resources &Used, json::Path At) {
  json::ObjectMapper Fields(Value, At);
  std::vector<int> Numbers;
  if (!Fields || !Fields.map("counts", Numbers) ||
      Numbers.size() != countsOf(Used).size())
    return false;
  for (const auto [Count, Number] : zip(countsOf(Used), Numbers))
    *Count = Number;
  return Fields.map("code", Used.CodeHash) &&
         Fields.map("provisional", Used.Provisional);
}

static bool fromJSON(const json::Value &Value, DeviceFunction &Function,
                     json::Path At) {
  json::ObjectMapper Fields(Value, At);
  return Fields && Fields.map("stack", Function.Stack) &&
         Fields.map("stores", Function.SpillStores) &&
         Fields.map("loads", Function.SpillLoads) &&
         Fields.map("callees", Function.Callees);
}

static bool fromJSON(const json::Value &Value, Compilation &Result,
                     json::Path At) {
  json::ObjectMapper Fields(Value, At);
  std::string Hex;
  Result.Succeeded = true;
  return Fields && Fields.map("diagnostics", Hex) &&
         tryGetFromHex(Hex, Result.Diagnostics) &&
         Fields.map("seconds", Result.Seconds) &&
         Fields.map("functions", Result.Functions) &&
         Fields.map("kernels", Result.Kernels);
}

void storeCompilation(const Cache &Results, StringRef Key,
                      const Compilation &Result) {
  if (Result.Succeeded)
    Results.store(Key, encode(Result));
}

std::optional<Compilation> loadCompilation(const Cache &Results,
                                           StringRef Key) {
  const std::optional<std::string> Stored = Results.load(Key);
  return Stored ? expectedToOptional(json::parse<Compilation>(*Stored))
                : std::nullopt;
}

static Error shelve(const ScratchDirectory &Shelf, StringRef Contents,
                    std::string Resources::*Path, KernelTable &Kernels) {
  const std::string Kept = Shelf.path(Digest().add(Contents).hex());
  for (auto &[Symbol, Used] : Kernels) {
    Used.*Path = Kept;
    Used.Symbol = Symbol;
  }
  return replaceFile(Kept, Contents);
}

Error shelveCubin(const ScratchDirectory &Shelf, StringRef Cubin,
                  KernelTable &Kernels) {
  auto InitialData = hashInitialData(Cubin);
  if (!InitialData)
    return InitialData.takeError();
  for (Resources &Used : make_second_range(Kernels))
    Used.InitialData = *InitialData;
  return shelve(Shelf, Cubin, &Resources::CubinPath, Kernels);
}

Error shelvePtx(const ScratchDirectory &Shelf, StringRef Ptx,
                KernelTable &Kernels) {
  return shelve(Shelf, Ptx, &Resources::PtxPath, Kernels);
}

} // namespace regtrim
