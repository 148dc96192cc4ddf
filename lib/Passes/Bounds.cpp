// bounds: tells the compiler how many registers a kernel may use.
//
//   __global__ void k()   ->   #if <the build that was measured>
//                              #define K_BOUNDS __launch_bounds__(THREADS, 8)
//                              #else
//                              #define K_BOUNDS
//                              #endif
//                              __global__ void K_BOUNDS k()
//
// __launch_bounds__ is written only where no launch can be larger, since the
// runtime refuses one that is; otherwise __maxnreg__, which limits none. The
// #else keeps whatever annotation the kernel had.
#include "regtrim/Passes/PassContext.h"
#include "regtrim/Source/Annotation.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// A cap for the measured builds.
struct MeasuredCap {
  std::map<int, Cap> ByArch; ///< By the value of __CUDA_ARCH__.
  std::string Summary;
  CapDirectives Directives;
};

/// A multiprocessor has four partitions of 16K registers, and grants a thread
/// its registers in eights: \p Registers is rounded down to that.
int blocksThatFit(int Registers, int Threads) {
  return 4 * (512 / (Registers / 8 * 8)) / (Threads / WarpSize);
}

/// Joins \p Terms with `&&`, in lines of a readable length.
std::string conjunction(ArrayRef<std::string> Terms) {
  constexpr size_t LongestLine = 72;
  std::string Text;
  size_t LineStart = 0;
  for (const std::string &Term : Terms) {
    if (Text.size() - LineStart + Term.size() > LongestLine - 4 &&
        !Text.empty()) {
      Text += " && \\\n";
      LineStart = Text.size();
      Text += "    ";
    } else if (!Text.empty()) {
      Text += " && ";
    }
    Text += Term;
  }
  return Text;
}

/// A formatter may have laid a condition out anew.
bool isSameCondition(std::string One, std::string Other) {
  for (std::string *Text : {&One, &Other})
    erase_if(*Text, [](char Each) { return isSpace(Each) || Each == '\\'; });
  return One == Other;
}

class BoundsPass {
public:
  BoundsPass(PassContext &Ctx, Annotation Present, unsigned FileScope)
      : Ctx(Ctx), Kernel(Ctx.kernel()), Bound(Kernel.Bound),
        Present(std::move(Present)), FileScope(FileScope) {
    const SourceText &Source = Ctx.Function.source();
    Macro = this->Present.Definition
                ? Source.text(this->Present.Where).str()
                : EditBuilder(Ctx.Function)
                      .freshGlobalName(Ctx.stem().upper() + BoundsMacroSuffix);
  }

  void run(const KernelFacts &Facts) {
    const bool IsBounded = Bound.Exists.isLegal();
    const bool CanSpill =
        IsBounded &&
        Ctx.accepts(checkSpilling(), Ctx.Function.Text.whole().Begin,
                    "no spilling to shared memory: ");
    const bool IsBare =
        Present.Original.Is == Cap::Kind::None && Present.Tuned.empty();
    // With no bound to write and no budget, --force takes the next step.
    const bool TakesNextStep = !IsBounded && !Facts.Budget && IsBare;
    for (const int Limit : Facts.Budget && !Ctx.Target.Timed
                               ? ArrayRef(Facts.Budget)
                               : ArrayRef(Facts.Caps)) {
      const std::string Name = itostr(Limit);
      const bool IsBudget = Limit == Facts.Budget;
      const auto Bounds = IsBounded ? launchBounds(Limit) : std::nullopt;
      if (Bounds)
        offer(Name, *Bounds, {.IsDefault = IsBudget, .RegisterCap = Limit});
      if (Bounds && CanSpill && Limit < MostRegisters) {
        MeasuredCap Spilling = *Bounds;
        Spilling.Summary += ", spilling to shared memory";
        Spilling.Directives.SpillsToShared = true;
        offer(Name + "-spill", Spilling,
              {.RegisterCap = Limit, .Class = Safety::Assumptions});
      }
      if (const auto Registers = maxNReg(Limit, Facts))
        offer(Name + "-maxnreg", *Registers,
              {.IsDefault = IsBudget ? !Bounds
                                     : TakesNextStep && Limit < Facts.Registers,
               .RegisterCap = Limit});
    }

    if (!IsBounded)
      return Ctx.refuse("no __launch_bounds__, as " + Bound.Exists.reason());
    const Cap &Original = Present.Original;
    if (Original.Is != Cap::Kind::LaunchBounds ||
        (Original.Arguments.size() == 1 && Original != boundsWith("")))
      offer("block", plainBounds(),
            {.IsDefault = !Facts.Budget && Present.Tuned.empty() &&
                          Original.Is != Cap::Kind::MaxNReg});
    if (Original.Is == Cap::Kind::None)
      offerForEveryBuild();
  }

private:
  /// Keeps a bound on clusters.
  Cap boundsWith(StringRef MinBlocks) const {
    const std::vector<std::string> &Old = Present.Original.Arguments;
    Cap Result = {Cap::Kind::LaunchBounds, {Bound.Spelling}};
    if (!MinBlocks.empty() || Old.size() > 2)
      Result.Arguments.push_back(MinBlocks.empty() ? "0" : MinBlocks.str());
    if (Old.size() > 2)
      Result.Arguments.push_back(Old[2]);
    return Result;
  }

  MeasuredCap everywhere(const Cap &Chosen, CapDirectives Directives) const {
    MeasuredCap Result = {{}, Chosen.text(), Directives};
    for (const int Arch : Ctx.Target.ArchMacros)
      Result.ByArch[Arch] = Chosen;
    return Result;
  }

  MeasuredCap plainBounds() const {
    return everywhere(boundsWith(""), {Bound.largest()});
  }

  /// \p Blocks of the largest size, as a minimum that follows a named size.
  std::string spellMinimum(int Blocks,
                           const TargetFacts::Architecture &Arch) const {
    if (Bound.isNumber())
      return itostr(Blocks);
    const std::string &Name = Bound.Spelling;
    const std::string Size =
        is_contained(wordsIn(Name), Name) &&
                (Bound.IsFixed || !Ctx.Function.Text.unit().isMacro(Name))
            ? Name
            : "(" + Name + ")";
    const int Warps =
        Blocks * static_cast<int>(divideCeil(Bound.largest(), WarpSize));
    // A size that was not measured keeps the minimum that it had.
    std::string Text;
    for (const int Threads : Bound.Values)
      Text += formatv("{0} == {1} ? {2} : ", Size, Threads,
                      std::clamp<int>(Warps / divideCeil(Threads, WarpSize), 1,
                                      Arch.MaxBlocks));
    const Cap &Old = Present.Original;
    return Text + (Old.Arguments.size() > 1 ? Old.Arguments[1] : "0");
  }

  std::optional<MeasuredCap> launchBounds(int Limit) const {
    if (Limit >= MostRegisters)
      // A minimum of one block invites ptxas to use all the registers it can.
      return Ctx.Target.Timed
                 ? everywhere(boundsWith("1"), {Bound.largest(), 1})
                 : plainBounds();
    const int Threads = static_cast<int>(alignTo(Bound.largest(), WarpSize));
    const int Blocks = std::max(blocksThatFit(Limit, Threads),
                                blocksThatFit(Limit + 8, Threads) + 1);
    MeasuredCap Result = {.Directives = {Bound.largest(), Blocks}};
    int Largest = 0;
    for (const TargetFacts::Architecture &Arch : Ctx.Target.Architectures) {
      const int Fitting =
          std::min({Blocks, Arch.MaxBlocks, Arch.MaxThreads / Threads});
      const Cap &Chosen = Result.ByArch[Arch.Macro] =
          boundsWith(spellMinimum(Fitting, Arch));
      if (Fitting > Largest)
        Result.Summary = Chosen.text();
      Largest = std::max(Largest, Fitting);
    }
    // No architecture holds enough blocks to force this cap.
    if (Largest <= blocksThatFit(Limit + 8, Threads))
      return std::nullopt;
    return Result;
  }

  std::optional<MeasuredCap> maxNReg(int Limit,
                                     const KernelFacts &Facts) const {
    // With the size unknown, more registers could keep a launch from starting.
    constexpr int AnyBlockFits = 64;
    if (Present.Original.Is == Cap::Kind::LaunchBounds ||
        Ctx.Target.CudaVersion < 1204 ||
        (!Kernel.Launch.Block.known() &&
         Limit > std::max(Facts.Registers, AnyBlockFits)))
      return std::nullopt;
    return everywhere({Cap::Kind::MaxNReg, {itostr(Limit)}},
                      {.Registers = Limit});
  }

  Legality checkSpilling() const {
    if (Ctx.Target.CudaVersion < 1300)
      return refused("it needs CUDA 13");
    if (Ctx.Target.SeparateOrDebug)
      return refused("it does not work with -rdc or -G");
    if (Kernel.Does.UsesDynamicShared || Kernel.Launch.DynamicShared ||
        Kernel.Launch.Host.DynamicSharedLimit)
      return refused("the kernel has dynamic shared memory");
    if (Kernel.Does.Prints || Kernel.Does.Recurses)
      return refused(
          "the kernel may call printf, assert or malloc, or recurse");
    if (Ctx.Function.Blocks.root().Items.empty())
      return refused("the kernel is empty");
    const std::optional<std::string> &Why = Kernel.Launch.WhyNoMoreShared;
    return Why ? refused(*Why) : legal();
  }

  /// What tells the measured builds for \p Archs from all others.
  std::string conditionFor(ArrayRef<int> Archs,
                           ArrayRef<std::string> More = {}) const {
    SmallVector<std::string> Choices;
    for (const int Arch : Archs)
      Choices.push_back("__CUDA_ARCH__ == " + itostr(Arch));
    std::vector<std::string> Terms = {"defined(__CUDA_ARCH__)",
                                      Choices.size() == 1
                                          ? Choices.front()
                                          : "(" + join(Choices, " || ") + ")"};
    append_range(Terms, Ctx.Target.CompilerSettings);
    for (const std::string &Each : Kernel.MacroSettings)
      if (!is_contained(Terms, Each))
        Terms.push_back(Each);
    append_range(Terms, More);
    return conjunction(Terms);
  }

  std::string conditionFor(ArrayRef<int> Archs, Cap::Kind Is) const {
    if (Is != Cap::Kind::MaxNReg)
      return conditionFor(Archs);
    return conditionFor(
        Archs, {"__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204"});
  }

  /// The branches that stay: what was tuned for other builds.
  std::vector<Annotation::Branch> otherBranches() const {
    std::vector<Annotation::Branch> Others = Present.Tuned;
    erase_if(Others, [&](const Annotation::Branch &Each) {
      return any_of(Ctx.Target.ArchMacros, [&](int Arch) {
        return isSameCondition(Each.Condition,
                               conditionFor(Arch, Each.Chosen.Is));
      });
    });
    return Others;
  }

  /// Makes \p Tuned and \p Original the kernel's annotation.
  void write(ArrayRef<Annotation::Branch> Tuned, const Cap &Original,
             EditBuilder &Edits) const {
    auto Define = [&](const Cap &Chosen) {
      return StringRef("#define " + Macro + " " + Chosen.text()).rtrim().str() +
             "\n";
    };
    std::string Lines;
    for (const Annotation::Branch &Each : Tuned)
      Lines += (Lines.empty() ? "#if " : "#elif ") + Each.Condition + "\n" +
               Define(Each.Chosen);
    if (!Tuned.empty())
      Lines = formatv("{0}{1}, only in the builds that it was measured for.\n"
                      "{2}#else\n{3}#endif\n\n",
                      BoundsComment, Ctx.Info.Name, Lines, Define(Original));
    Edits.replace(Present.Definition.value_or(Span{FileScope, FileScope}),
                  Lines);

    const SourceText &Source = Ctx.Function.source();
    const std::string Text = Tuned.empty() ? Original.text() : Macro;
    if (Present.Where.Begin != Present.Where.End)
      Edits.replace(Present.Where, Text);
    else if (Tuned.empty() && Present.Where.Begin != Present.BeforeName)
      Edits.insert(Present.Where.Begin,
                   Text + "\n" + Source.indentAt(Present.Where.Begin));
    else
      Edits.insert(Present.BeforeName, Text + " ");
  }

  /// No macro shows -Ofc, under which the pragma is fatal.
  void writeSpilling(bool Spills, EditBuilder &Edits) const {
    const std::string Condition = conditionFor(
        to_vector(Ctx.Target.ArchMacros),
        {"!defined(__CUDACC_EWP__)", "__CUDACC_VER_MAJOR__ >= 13"});
    const auto Own = find_if(Present.Spilling, [&](const auto &Each) {
      return isSameCondition(Each.Condition, Condition);
    });
    if (Own != Present.Spilling.end() && !Spills)
      Edits.replace(Own->Lines, "");
    if (Own == Present.Spilling.end() && Spills)
      Edits.insertAtTop(
          formatv("{0}, not local memory. Assumes that no build passes\n"
                  "// -Ofc or -Xptxas -c, under which ptxas rejects this.\n"
                  "#if {1}\n"
                  "asm volatile(\".pragma \\\"enable_smem_spilling\\\";\");\n"
                  "#endif\n",
                  SpillingComment, Condition)
              .str());
  }

  void offer(StringRef Variant, const MeasuredCap &New, Candidate Traits) {
    std::vector<Annotation::Branch> Tuned;
    const std::vector<Annotation::Branch> Others = otherBranches();
    for (const auto &[Arch, Chosen] : New.ByArch)
      if (Chosen != Present.Original || !Others.empty())
        Tuned.push_back({conditionFor(Arch, Chosen.Is), Chosen});
    append_range(Tuned, Others);
    auto IsSame = [](const auto &One, const auto &Other) {
      return One.Chosen == Other.Chosen &&
             isSameCondition(One.Condition, Other.Condition);
    };
    EditBuilder Edits(Ctx.Function);
    if (!std::ranges::is_permutation(Tuned, Present.Tuned, IsSame))
      write(Tuned, Present.Original, Edits);
    writeSpilling(New.Directives.SpillsToShared, Edits);
    Traits.IsAnnotation = true;
    Traits.Directives = New.Directives;
    Ctx.propose(Variant, New.Summary, Edits, Traits);
  }

  /// Per-thread slots must refuse a larger block in whichever build.
  void offerForEveryBuild() {
    std::vector<Annotation::Branch> Tuned = Present.Tuned;
    auto IsMaxNReg = [](const Annotation::Branch &Each) {
      return Each.Chosen.Is == Cap::Kind::MaxNReg;
    };
    if (any_of(otherBranches(), IsMaxNReg))
      return;
    erase_if(Tuned, IsMaxNReg);
    EditBuilder Edits(Ctx.Function);
    const Cap Plain = boundsWith("");
    erase_if(Tuned, [&](const auto &Each) { return Each.Chosen == Plain; });
    write(Tuned, Plain, Edits);
    Ctx.propose("every-build", Plain.text(), Edits,
                {.BoundsBlock = true,
                 .IsAnnotation = true,
                 .Directives = {Bound.largest()}});
  }

  PassContext &Ctx;
  const KernelInfo &Kernel;
  const BlockBound &Bound;
  const Annotation Present;
  const unsigned FileScope;
  std::string Macro;
};

} // namespace

void proposeBounds(PassContext &Ctx) {
  const auto Facts = Ctx.Target.Kernels.find(Ctx.Id);
  if (!Ctx.Info.IsKernel || Facts == Ctx.Target.Kernels.end())
    return;
  Annotation Present = readAnnotation(Ctx.Function.Decl, Ctx.Function.Text);
  const std::optional<unsigned> FileScope = Ctx.Function.Text.fileScopeOffset();
  if (!Ctx.accepts(Present.Editable))
    return;
  assert(FileScope && "a head that can be edited has a start");
  const KernelInfo &Kernel = Ctx.kernel();
  if (Kernel.Does.CallsUnknown)
    return Ctx.refuse("a cap could break the link with code that it calls but "
                      "that is compiled elsewhere");
  if (Kernel.Launch.SetsRegisterCount)
    return Ctx.refuse(
        "its setmaxnreg counts on the registers that it starts with");
  BoundsPass(Ctx, std::move(Present), *FileScope).run(Facts->second);
}

} // namespace regtrim
