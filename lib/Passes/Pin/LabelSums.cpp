// Gives each sum an instruction of its own, which names its label.
//
//   a + b    ->    REGTRIM_SUM(17, add, (a), (b))
#include "Sums.h"
#include "regtrim/Passes/Pin.h"

using namespace llvm;

namespace regtrim {

/// One text must serve every instantiation, so it has a branch for each type.
/// The instruction names no rounding, and so the interpreter may fuse it.
static std::string macros() {
  return formatv(
      "#define REGTRIM_SUM_AS(T, P, C, N, OP) {{ T t##N; asm(\"{{ .reg .\" P "
      "\" {0}\" #N \"; \" #OP \".\" P \" {0}\" #N \", %1, %2; mov.\" P \" %0, "
      "{0}\" #N \"; }\" : \"=\" C(t##N) : C((T)a##N), C((T)b##N)); r##N = "
      "t##N; }\n"
      "#define REGTRIM_SUM(N, OP, A, B) ({{ const auto a##N = +A; "
      "const auto b##N = +B; decltype(a##N + b##N) r##N; if (sizeof r##N == 4) "
      "REGTRIM_SUM_AS(float, \"f32\", \"f\", N, OP) else "
      "REGTRIM_SUM_AS(double, \"f64\", \"d\", N, OP) r##N; })",
      LabelledSumPrefix);
}

static void labelSums(PassContext &Ctx) {
  const std::vector<Sum> Sums = sumsOf(Ctx);
  if (Sums.empty())
    return;
  NestedEdits Labelled(Ctx.Function.source());
  for (const Sum &Each : Sums)
    Labelled.replaceValue(Each, [&] {
      return formatv("REGTRIM_SUM({0}, {1}, ({2}), ({3}))", Each.Label,
                     Each.subtracts() ? "sub" : "add",
                     Labelled.quote(Each.Left), Labelled.quote(Each.Right))
          .str();
    });
  EditBuilder Edits(Ctx.Function);
  Edits.insert(Ctx.Function.Text.body().Begin + 1, "\n" + macros() + "\n");
  Labelled.applyTo(Edits);
  Ctx.propose("all", counted(Sums.size(), "sum") + " labelled", Edits);
}

constexpr Pass LabelSums = {.Run = labelSums, .Name = "label"};

} // namespace regtrim
