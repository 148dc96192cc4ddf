// A gate's findings, added to the report's JSON.
#include "GateWording.h"
#include "regtrim/Output/Output.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Json.h"
#include "regtrim/Support/Text.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static json::Value recordAsJson(const KernelRecord &Kernel) {
  return json::Object{{"name", asUtf8(Kernel.Name)},
                      {"file", asUtf8(displayPath(Kernel.File))},
                      {"registers", Kernel.Used.Registers},
                      {"spill_bytes", Kernel.Used.SpillBytes},
                      {"stack_bytes", Kernel.Used.StackBytes},
                      {"shared", Kernel.Used.Shared},
                      {"warps", Kernel.Used.MaxWarps
                                    ? json::Value(Kernel.Used.Warps)
                                    : nullptr},
                      {"block_size", Kernel.Used.Threads}};
}

static json::Value findingAsJson(const Finding &Found) {
  auto Optional = [](StringRef Text) {
    return Text.empty() ? nullptr : json::Value(asUtf8(Text));
  };
  return json::Object{{"rule", infoOf(Found.Broken).Name},
                      {"severity", nameOf(Found.Level)},
                      {"file", asUtf8(displayPath(Found.Where.File))},
                      {"line", Found.Where.Line},
                      {"kernel", Optional(Found.Kernel)},
                      {"arch", Optional(Found.Arch)},
                      {"message", asUtf8(Found.Message)},
                      {"waiver", Optional(Found.Waiver)},
                      {"fixed_by_patch", !Found.Remedy.empty()},
                      {"fingerprint", Found.Fingerprint}};
}

void printGateJson(const GateReport &Gate, raw_ostream &Out) {
  std::string Plain;
  raw_string_ostream Stream(Plain);
  printJson(Gate.Measured, Stream);
  json::Value Document = cantFail(json::parse(Plain));
  json::Object &Top = *Document.getAsObject();
  // The entries of `verify` have their own `before`.
  if (Gate.Measured.Kind != Report::Command::Verify)
    for (const auto [Entry, Old] : zip(*Top.getArray("kernels"), Gate.Earlier))
      (*Entry.getAsObject())["baseline"] = Old ? recordAsJson(*Old) : nullptr;
  Top["status"] = nameOf(Gate.status());
  Top["findings"] = json::Array(map_range(Gate.Findings, findingAsJson));
  if (!Gate.Reference.empty())
    Top["compared_with"] = asUtf8(Gate.Reference);
  // Where it is not UTF-8, a patch in JSON would no longer apply.
  if (const std::string Patch = patchOf(Gate);
      !Patch.empty() && json::isUTF8(Patch))
    Top["patch"] = Patch;
  Out << formatv("{0:2}\n", Document);
}

} // namespace regtrim
