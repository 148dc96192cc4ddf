// bounds: tells the compiler how many registers a kernel may use.
//
//   __global__ void k()   ->   __launch_bounds__(128, 8)
//                              __global__ void k()
//
// __launch_bounds__ is written only where the block size is known, since the
// runtime refuses a larger launch; otherwise __maxnreg__, which limits none.
// Whatever another compiler or GPU would warn about goes behind an #if.
#include "Site.h"
#include "regtrim/Analysis/Annotation.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// What the smallest multiprocessor that nvcc supports can hold.
constexpr int PortableThreads = 1024, PortableBlocks = 16;

/// An annotation, and the lines that define it if it is a macro.
struct Wording {
  std::string Text, Definition, Summary;
  CapDirectives Directives;
};

/// A multiprocessor has four partitions of 16K registers, and grants a thread
/// its registers in eights: \p Registers is rounded down to that.
int blocksThatFit(int Registers, int Threads) {
  return 4 * (512 / (Registers / 8 * 8)) / (Threads / 32);
}

class Annotator {
public:
  Annotator(Site &At, Annotation Present, unsigned FileScope)
      : At(At), Kernel(At.Index.Kernels.at(At.Id)), Present(std::move(Present)),
        FileScope(FileScope) {
    const SourceText &Source = At.Function.source();
    Macro =
        this->Present.Definition
            ? Source.text(this->Present.Where).str()
            : EditBuilder(At.Function)
                  .freshGlobalName(StringRef(At.Info.Stem).rtrim('_').upper() +
                                   BoundsMacroSuffix);
  }

  void run(const KernelFacts &Facts) {
    const bool CanSpill = canSpillToShared();
    // With no size and no budget, --force takes the next step.
    const bool TakesNextStep = !Kernel.Block.known() && !Facts.Budget &&
                               Present.Is == Annotation::Kind::None;
    for (const int Cap : Facts.Budget && !At.Target.Timed
                             ? ArrayRef(Facts.Budget)
                             : ArrayRef(Facts.Caps)) {
      const std::string Name = itostr(Cap);
      const bool IsBudget = Cap == Facts.Budget;
      const auto Bounds =
          Kernel.Block.known() ? launchBounds(Cap) : std::nullopt;
      if (Bounds)
        offer(Name, *Bounds, false,
              {.IsDefault = IsBudget, .RegisterCap = Cap});
      if (Bounds && CanSpill && Cap < MostRegisters)
        offer(Name + "-spill", *Bounds, true, {.RegisterCap = Cap});
      if (const auto Limit = maxNReg(Cap, Facts))
        offer(Name + "-maxnreg", *Limit, false,
              {.IsDefault =
                   IsBudget ? !Bounds : TakesNextStep && Cap < Facts.Registers,
               .RegisterCap = Cap});
    }

    if (!Kernel.Block.known())
      At.refuse("no __launch_bounds__, as the block size is unknown: " +
                Kernel.Block.Basis);
    else if (Present.Is != Annotation::Kind::LaunchBounds ||
             (Present.Arguments.size() == 1 && !Present.Definition))
      offer("block", plainBounds(), Present.Spilling.has_value(),
            {.IsDefault =
                 !Facts.Budget && Present.Is != Annotation::Kind::MaxNReg});
  }

private:
  std::string threads() const {
    return Kernel.Block.Spelling.empty() ? itostr(Kernel.Block.Threads)
                                         : Kernel.Block.Spelling;
  }

  Wording plainBounds() const {
    const std::string Text = "__launch_bounds__(" + threads() + ")";
    return {Text, "", Text, {Kernel.Block.Threads}};
  }

  std::optional<Wording> launchBounds(int Cap) const {
    if (Cap >= MostRegisters) {
      // A minimum of one block invites ptxas to use all the registers it can.
      const std::string Text = "__launch_bounds__(" + threads() + ", 1)";
      return At.Target.Timed
                 ? Wording{Text, "", Text, {Kernel.Block.Threads, 1}}
                 : plainBounds();
    }
    const int Threads = static_cast<int>(alignTo(Kernel.Block.Threads, 32));
    const int Blocks = std::max(blocksThatFit(Cap, Threads),
                                blocksThatFit(Cap + 8, Threads) + 1);
    const CapDirectives Directives = {Kernel.Block.Threads, Blocks};
    // A named size may differ by build or instantiation: the minimum follows
    // it.
    auto Spell = [&](int Minimum) {
      const std::string &Size = Kernel.Block.Spelling;
      return Size.empty()
                 ? itostr(Minimum)
                 : formatv(wordsIn(Size).front() == Size ? "{0} / {1}"
                                                         : "{0} / ({1})",
                           Minimum * Kernel.Block.Threads, Size)
                       .str();
    };
    auto Call = [&](StringRef Minimum) {
      return formatv("__launch_bounds__({0}, {1})", threads(), Minimum).str();
    };
    // What was tuned for other architectures stays.
    std::map<int, std::string> Minimums = Present.MinBlocks;
    int Largest = 0;
    for (const TargetFacts::Architecture &Arch : At.Target.Architectures) {
      const int Fitting =
          std::min({Blocks, Arch.MaxBlocks, Arch.MaxThreads / Threads});
      Minimums[Arch.Macro] = Spell(Fitting);
      Largest = std::max(Largest, Fitting);
    }
    // No architecture holds enough blocks to force this cap.
    if (Largest <= blocksThatFit(Cap + 8, Threads))
      return std::nullopt;
    if (Blocks <= PortableBlocks && Blocks * Threads <= PortableThreads &&
        Minimums.size() == At.Target.Architectures.size())
      return Wording{Call(Spell(Blocks)), "", Call(Spell(Blocks)), Directives};

    std::string Lines = formatv("{0}{1}. Not every GPU has room for this many "
                                "blocks.\n",
                                BoundsComment, At.Info.Name);
    for (const auto &[Arch, Minimum] : Minimums)
      Lines += formatv("#{0} defined(__CUDA_ARCH__) && __CUDA_ARCH__ == {1}\n"
                       "#define {2} {3}\n",
                       Arch == Minimums.begin()->first ? "if" : "elif", Arch,
                       Macro, Call(Minimum));
    Lines += formatv("#else\n#define {0} {1}\n#endif\n\n", Macro,
                     plainBounds().Text);
    return Wording{Macro, Lines, Call(Spell(Largest)), Directives};
  }

  std::optional<Wording> maxNReg(int Cap, const KernelFacts &Facts) const {
    // With the size unknown, more registers could keep a launch from starting.
    constexpr int AnyBlockFits = 64;
    if (Present.Is == Annotation::Kind::LaunchBounds ||
        At.Target.CudaVersion < 1204 ||
        (!Kernel.Block.known() &&
         Cap > std::max(Facts.Registers, AnyBlockFits)))
      return std::nullopt;
    const std::string Call = formatv("__maxnreg__({0})", Cap);
    if (Present.Is == Annotation::Kind::MaxNReg && !Present.Definition)
      return Wording{Call, "", Call, {.Registers = Cap}};
    return Wording{
        Macro,
        formatv("{0}{1}. Only nvcc 12.4 and later knows __maxnreg__.\n"
                "#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + "
                "__CUDACC_VER_MINOR__ >= 1204\n"
                "#define {2} {3}\n#else\n#define {2}\n#endif\n\n",
                BoundsComment, At.Info.Name, Macro, Call),
        Call,
        {.Registers = Cap}};
  }

  bool canSpillToShared() {
    StringRef Obstacle;
    if (At.Target.CudaVersion < 1300)
      Obstacle = "it needs CUDA 13";
    else if (At.Target.SeparateOrDebug)
      Obstacle = "it does not work with -rdc or -G";
    else if (Kernel.Does.UsesDynamicShared || Kernel.DynamicShared != 0)
      Obstacle = "the kernel has dynamic shared memory";
    else if (Kernel.Does.Prints || Kernel.Does.Recurses)
      Obstacle = "the kernel may call printf, assert or malloc, or recurse";
    else if (At.Function.Blocks.root().Items.empty())
      Obstacle = "the kernel is empty";
    if (!Obstacle.empty() && Kernel.Block.known())
      At.refuse("no spilling to shared memory: " + Obstacle);
    return Obstacle.empty();
  }

  void writeSpilling(EditBuilder &Edits) const {
    Edits.insertAtTop(
        formatv("{0}, not local memory, where the compiler can.\n"
                "#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ >= 13 && \\\n"
                "{1}!defined(__CUDACC_DEBUG__) && !defined(__CUDACC_RDC__)\n"
                "asm volatile(\".pragma \\\"enable_smem_spilling\\\";\");\n"
                "#endif\n",
                SpillingComment, Edits.indentStep())
            .str());
  }

  void offer(StringRef Variant, const Wording &New, bool Spills,
             Candidate Traits) {
    const SourceText &Source = At.Function.source();
    EditBuilder Edits(At.Function);
    Edits.replace(Present.Definition.value_or(Span{FileScope, FileScope}),
                  New.Definition);
    std::string Text = New.Text;
    if (Present.Is == Annotation::Kind::None)
      Text += Source.tokenAt(Present.Where.Begin).Text == "__global__"
                  ? ("\n" + Source.indentAt(Present.Where.Begin)).str()
                  : " ";
    Edits.replace(Present.Where, Text);
    if (Spills && !Present.Spilling)
      writeSpilling(Edits);
    if (!Spills && Present.Spilling)
      Edits.replace(*Present.Spilling, "");
    Traits.IsAnnotation = true;
    Traits.Directives = New.Directives;
    Traits.Directives.SpillsToShared = Spills;
    Traits.BoundsBlock = New.Summary.starts_with("__launch_bounds__");
    At.propose(Variant,
               New.Summary + (Spills ? ", spilling to shared memory" : ""),
               Edits, Traits);
  }

  Site &At;
  const KernelInfo &Kernel;
  const Annotation Present;
  const unsigned FileScope;
  std::string Macro;
};

} // namespace

void proposeBounds(Site &At) {
  const auto Facts = At.Target.Kernels.find(At.Id);
  if (!At.Info.IsKernel || Facts == At.Target.Kernels.end())
    return;
  Annotation Present = readAnnotation(At.Function.Decl, At.Function.Text);
  const std::optional<unsigned> FileScope = At.Function.Text.fileScopeOffset();
  if (!Present.Obstacle.empty() || !FileScope)
    return At.refuse(Present.Obstacle);
  if (At.Index.Kernels.at(At.Id).Does.CallsUnknown)
    return At.refuse("a cap could break the link with code that it calls but "
                     "that is compiled elsewhere");
  Annotator(At, std::move(Present), *FileScope).run(Facts->second);
}

} // namespace regtrim
