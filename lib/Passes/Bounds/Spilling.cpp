// Says where the pragma is allowed, and puts it behind an #if of its own.
#include "Spilling.h"

#include "regtrim/Rewrite/EditBuilder.h"
#include "regtrim/Source/Comments.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static constexpr StringLiteral SpillingComment = "// Spill to shared memory";

Legality checkSpilling(const KernelToCap &Kernel,
                       const FunctionView &Function) {
  const KernelInfo &Info = Kernel.info();
  if (Kernel.Target.CudaVersion < 1300)
    return refused("it needs CUDA 13");
  if (Kernel.Target.SeparateOrDebug)
    return refused("it does not work with -rdc or -G");
  if (Info.Does.UsesDynamicShared || Info.Launch.DynamicShared ||
      Info.Launch.Host.DynamicSharedLimit)
    return refused("the kernel has dynamic shared memory");
  if (Info.Does.Prints || Info.Does.Recurses)
    return refused("the kernel may call printf, assert or malloc, or recurse");
  if (Function.Blocks.root().Items.empty())
    return refused("the kernel is empty");
  const std::optional<std::string> &Why = Info.Launch.WhyNoMoreShared;
  return Why ? refused(*Why) : legal();
}

/// The lines of the pragma that regtrim wrote under \p Condition.
static std::optional<Span> findPragma(const FunctionText &Text,
                                      StringRef Condition) {
  const SourceText &Source = Text.source();
  const ArrayRef<RawToken> Body = Source.tokens(Text.body());
  // #if, then asm volatile ( "pragma" ) ; and #endif.
  for (size_t At = 4; At + 3 < Body.size(); ++At) {
    const RawToken &If = Body[At - 4], &Endif = Body[At + 3];
    if (Body[At].Text.contains("enable_smem_spilling") &&
        If.Is == Directive::If && Endif.Is == Directive::Endif &&
        GuardCondition(Source.text({If.Parts.front().End, If.End})) ==
            GuardCondition(Condition))
      return linesWithComment(Source, SpillingComment, {If.Begin, Endif.End});
  }
  return std::nullopt;
}

std::vector<Edit> editSpilling(const KernelToCap &Kernel,
                               const FunctionView &Function,
                               std::vector<std::string> Terms,
                               const CapDirectives &Wanted) {
  append_values(Terms, "!defined(__CUDACC_EWP__)",
                "__CUDACC_VER_MAJOR__ >= 13");
  const std::string Condition = conditionFor(Kernel.Target.ArchMacros, Terms);
  const std::optional<Span> Present = findPragma(Function.Text, Condition);
  if (Present.has_value() == Wanted.SpillsToShared)
    return {};
  EditBuilder Edits(Function);
  if (Present)
    Edits.replace(*Present, "");
  else // No macro shows -Ofc, under which the pragma is fatal.
    Edits.insertAtTop(
        formatv("{0}, not local memory. Assumes that no build passes\n"
                "// -Ofc or -Xptxas -c, under which ptxas rejects this.\n"
                "#if {1}\n"
                "asm volatile(\".pragma \\\"enable_smem_spilling\\\";\");\n"
                "#endif\n",
                SpillingComment, Condition)
            .str());
  return Edits.finish()->Edits;
}

} // namespace regtrim
