// bounds: tells the compiler how many registers a kernel may use.
//
//   __global__ void k()   ->   __global__ void __launch_bounds__(128, 8) k()
//
// __launch_bounds__ is written only where no launch can be larger, since the
// runtime refuses one that is; otherwise __maxnreg__, which limits none. A
// guard keeps either out of the builds that it would not suit.
#include "CapEdits.h"
#include "Policies.h"
#include "Spilling.h"
#include "regtrim/Core/MinimumBlocks.h"
#include "regtrim/Passes/PassContext.h"
#include "regtrim/Source/Exemptions.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// A cap for the measured builds.
struct MeasuredCap {
  CapsByArch ByArch;
  std::string Summary;
  CapDirectives Directives;
};

/// With more registers than this, the largest block cannot start.
constexpr int AnyBlockFits = 64;

/// The other kernels of its name, if some are explicit specialisations of the
/// kernel's template. nvcc gives those the template's annotation.
std::vector<FunctionId> specialisationsOf(const KernelToCap &Kernel) {
  const FunctionTemplateDecl *Template = Kernel.Decl.getPrimaryTemplate();
  auto IsExplicit = [](const FunctionDecl *Each) {
    return Each->getTemplateSpecializationKind() == TSK_ExplicitSpecialization;
  };
  std::vector<FunctionId> Found;
  if (Template && !IsExplicit(&Kernel.Decl) &&
      any_of(Template->specializations(), IsExplicit))
    for (const auto &[Id, Each] : Kernel.Index.Functions)
      if (Each.IsKernel && Id != Kernel.Id &&
          Each.Name == Kernel.Index.Functions.at(Kernel.Id).Name)
        Found.push_back(Id);
  return Found;
}

/// The first argument for __launch_bounds__.
BlockBound boundFor(const KernelToCap &Kernel, const Annotation &Present) {
  const Cap &Old = Present.untuned();
  if (Old.Is == Cap::Kind::LaunchBounds && !Old.Arguments.empty() &&
      (Present.MayDiffer || Kernel.info().Bound.Exists.isRefused())) {
    BlockBound Written = {.Spelling = Old.Arguments.front(), .IsFixed = false};
    for (const auto &[Key, Each] : Kernel.info().LaunchOfInstance)
      if (Each.Declared.MostThreads)
        Written.Values.insert(*Each.Declared.MostThreads);
    Written.Exists = refusedIf(Written.Values.empty(),
                               "its own bound is not a positive constant");
    return Written;
  }
  if (Present.Inherited.Is == Cap::Kind::MaxNReg)
    return {.Exists = refused("it has a __maxnreg__ that cannot be taken out")};
  const BlockBound &Bound = Kernel.info().Bound;
  for (const FunctionId &Id : specialisationsOf(Kernel)) {
    const KernelInfo &Other = Kernel.Index.Kernels.at(Id);
    const bool Fits = Other.Bound.Exists.isLegal() &&
                      (Other.Bound.Spelling == Bound.Spelling ||
                       (Other.Bound.isNumber() && Bound.isNumber() &&
                        Other.Bound.largest() <= Bound.largest()));
    if (Bound.Exists.isLegal() && !Fits && !Other.BoundThreads)
      return {.Exists = refused("a specialisation would get them too, and may "
                                "be launched with larger blocks")};
  }
  return Bound;
}

class BoundsPass {
public:
  /// \p Function is null if the body cannot be edited.
  BoundsPass(const KernelToCap &Kernel, const FunctionView *Function)
      : Kernel(Kernel), Target(Kernel.Target), Function(Function),
        Present(
            readAnnotation(Kernel.Decl, Kernel.Unit,
                           {Target.Style.ReadOnlyFiles, Target.Style.Headers})),
        Bound(boundFor(Kernel, Present)), Writer(Kernel, Present) {}

  PassResult run() {
    if (const Legality May = checkCappable(); May.isRefused())
      refuse(May.reason());
    else
      offerAll(Target.Kernels.at(Kernel.Id));
    if (Kernel.info().Does.CallsUnknown && !Result.Candidates.empty())
      assumeThatCalleesFit();
    return std::move(Result);
  }

private:
  void refuse(const Twine &Why) {
    const auto [File, Text] =
        Kernel.Unit.textOf(writtenAs(Kernel.Decl).getBeginLoc());
    Result.Refusals.push_back({File
                                   ? File->Source.locate(Text.Begin)
                                   : Kernel.Index.Functions.at(Kernel.Id).Where,
                               "bounds", Why.str(), ""});
  }

  Legality checkCappable() const {
    if (Present.Editable.isRefused())
      return Present.Editable;
    if (Kernel.info().Does.CallsUnknown &&
        (!Function || Function->Blocks.root().Items.empty()))
      return refused("it may call code that is compiled elsewhere, and a cap "
                     "could then break the link");
    if (Kernel.info().Launch.SetsRegisterCount)
      return refused(
          "its setmaxnreg counts on the registers that it starts with");
    return legal();
  }

  /// nvlink rejects a callee with more registers than the cap. The measured
  /// build is linked, but no #if can tell how another compiles the callee.
  void assumeThatCalleesFit() {
    constexpr StringRef Fact =
        "what this calls in other files or through pointers";
    EditBuilder Edits(*Function);
    if (!Function->Text.bodyHolds(Fact))
      Edits.insertAssumption(
          "Assumes that " + Fact +
          " fits its register cap in every build. If not, that build fails.");
    const std::vector<Edit> Comment = Edits.finish()->Edits;
    for (Candidate &Each : Result.Candidates) {
      Each.Class = Safety::Assumptions;
      append_range(Each.Edits, Comment);
    }
    // The report gives one reason why a kernel has no cap.
    Result.Refusals.clear();
    refuse("it calls into another file or through a pointer, so a cap could "
           "break the link of another build, and is written only with --allow "
           "assumptions");
  }

  bool canSpill() {
    if (!Function || Bound.Exists.isRefused())
      return false;
    const Legality Spilling = checkSpilling(Kernel, *Function);
    if (Spilling.isRefused())
      refuse("no spilling to shared memory: " + Spilling.reason());
    return Spilling.isLegal();
  }

  void offerAll(const KernelFacts &Facts) {
    const bool IsBounded = Bound.Exists.isLegal(), CanSpill = canSpill();
    const Cap &Old = Present.untuned();
    const bool IsBare = Old.Is == Cap::Kind::None && Present.Tuned.empty();
    // With no bound to write and no budget, --force takes the next step.
    const bool TakesNextStep = !IsBounded && !Facts.Budget && IsBare;
    for (const int Limit : Facts.Budget && !Target.Timed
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
      if (allowsMaxNReg(Limit))
        offer(Name + "-maxnreg",
              everywhere({Cap::Kind::MaxNReg, {Name}}, {.Registers = Limit}),
              {.IsDefault = IsBudget ? !Bounds
                                     : TakesNextStep && Limit < Facts.Registers,
               .RegisterCap = Limit});
    }

    if (!IsBounded)
      return refuse("no __launch_bounds__, as " + Bound.Exists.reason());
    if (Old.Is != Cap::Kind::LaunchBounds ||
        (Old.Arguments.size() == 1 && !Old.asksTheSame(boundsWith(""))))
      offer("block", plainBounds(),
            {.IsDefault = !Facts.Budget && Present.Tuned.empty() &&
                          Old.Is != Cap::Kind::MaxNReg});
    // Per-thread slots must refuse a larger block in whichever build.
    if (Old.Is == Cap::Kind::None && !Present.MayDiffer)
      add("every-build", boundsWith("").text(),
          {.Edits = Writer.boundEveryBuild(boundsWith("")),
           .BoundsBlock = true,
           .Directives = {Bound.largest()}});
  }

  /// Keeps a bound on clusters, and the macro that the file has for bounds.
  Cap boundsWith(StringRef MinBlocks) const {
    const Cap &Old = Present.untuned();
    Cap New = {Cap::Kind::LaunchBounds, {Bound.Spelling}};
    if (!MinBlocks.empty() || Old.Arguments.size() > 2)
      New.Arguments.push_back(MinBlocks.empty() ? "0" : MinBlocks.str());
    if (Old.Arguments.size() > 2)
      New.Arguments.push_back(Old.Arguments[2]);
    if (Old.Is == New.Is && Old.Arguments.size() == New.Arguments.size())
      New.Macro = Old.Macro;
    else if (Old.Is == Cap::Kind::None && New.Arguments.size() == 2)
      New.Macro = FileMacro;
    return New;
  }

  MeasuredCap everywhere(const Cap &Chosen, CapDirectives Directives) const {
    MeasuredCap All = {{}, Chosen.text(), Directives};
    for (const int Arch : Target.ArchMacros)
      All.ByArch[Arch] = Chosen;
    return All;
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
    const bool IsOperand = all_of(split(Name, "::"), [&](StringRef Part) {
      return Part.empty() || (is_contained(wordsIn(Part), Part) &&
                              (Bound.IsFixed || !Kernel.Unit.isMacro(Part)));
    });
    const std::string Size = IsOperand ? Name : "(" + Name + ")";
    const int Warps =
        Blocks * static_cast<int>(divideCeil(Bound.largest(), WarpSize));
    std::string Text;
    for (const int Threads : Bound.Values)
      Text += formatv("{0} == {1} ? {2} : ", Size, Threads,
                      std::clamp<int>(Warps / divideCeil(Threads, WarpSize), 1,
                                      Arch.MaxBlocks));
    // A size that was not measured keeps the minimum that it had.
    const std::vector<std::string> &Old = Present.untuned().Arguments;
    StringRef Otherwise = Old.size() > 1 ? StringRef(Old[1]) : "0";
    for (const int Threads : Bound.Values)
      if (Otherwise.starts_with(formatv("{0} == {1} ? ", Size, Threads).str()))
        Otherwise = Otherwise.split(" : ").second;
    return Text + Otherwise.str();
  }

  std::optional<MeasuredCap> launchBounds(int Limit) const {
    if (Limit >= MostRegisters)
      // A minimum of one block invites ptxas to use all the registers it can.
      return Target.Timed ? everywhere(boundsWith("1"), {Bound.largest(), 1})
                          : plainBounds();
    const int Threads = static_cast<int>(alignTo(Bound.largest(), WarpSize));
    const int Blocks = blocksForCap(Limit, Threads);
    MeasuredCap New = {.Directives = {Bound.largest(), Blocks}};
    int Largest = 0;
    for (const TargetFacts::Architecture &Arch : Target.Architectures) {
      const int Fitting =
          std::min({Blocks, Arch.MaxBlocks, Arch.MaxThreads / Threads});
      const Cap &Chosen = New.ByArch[Arch.Macro] =
          boundsWith(spellMinimum(Fitting, Arch));
      if (Fitting > Largest)
        New.Summary = Chosen.text();
      Largest = std::max(Largest, Fitting);
    }
    // No architecture holds enough blocks to force this cap.
    if (Largest <= blocksThatFit(Limit + 8, Threads))
      return std::nullopt;
    return New;
  }

  bool allowsMaxNReg(int Limit) const {
    if (Present.untuned().Is == Cap::Kind::LaunchBounds ||
        Present.Inherited.Is == Cap::Kind::LaunchBounds ||
        Target.CudaVersion < 1204)
      return false;
    // With the size unknown, more registers could keep a launch from starting.
    std::vector<FunctionId> Capped = specialisationsOf(Kernel);
    Capped.push_back(Kernel.Id);
    return all_of(Capped, [&](const FunctionId &Id) {
      const auto Facts = Target.Kernels.find(Id);
      return Limit <= AnyBlockFits ||
             (Id == Kernel.Id && Kernel.info().Launch.Block.known()) ||
             (Facts != Target.Kernels.end() &&
              Limit <= Facts->second.Registers);
    });
  }

  void add(StringRef Variant, std::string Summary, Candidate New) {
    New.Id = {"bounds", Variant.str()};
    New.Summary = std::move(Summary);
    New.IsAnnotation = true;
    if (!New.Edits.empty())
      Result.Candidates.push_back(std::move(New));
  }

  void offer(StringRef Variant, const MeasuredCap &New, Candidate Traits) {
    Traits.Edits = Writer.tune(New.ByArch);
    if (Function)
      append_range(Traits.Edits,
                   editSpilling(Kernel, *Function, Writer.measuredTerms(),
                                New.Directives));
    Traits.Directives = New.Directives;
    add(Variant, New.Summary, std::move(Traits));
  }

  const KernelToCap &Kernel;
  const TargetFacts &Target;
  const FunctionView *Function;
  const Annotation Present;
  const BlockBound Bound;
  const CapWriter Writer;
  const std::string FileMacro =
      Present.Places.empty()
          ? ""
          : boundsMacroOf(*Present.Places.front().File, writtenAs(Kernel.Decl),
                          Kernel.Unit);
  PassResult Result;
};

/// What the proposer sees to for a function that it can edit.
Legality checkText(const KernelToCap &Kernel, const PassResult &Offers) {
  const FunctionInfo &Info = Kernel.Index.Functions.at(Kernel.Id);
  for (const auto &[Id, Other] : Kernel.Index.Functions)
    if (Other.IsKernel && Id != Kernel.Id && Other.Where == Info.Where)
      return refused("its text defines several kernels");
  const auto [Home, Name] =
      Kernel.Unit.textOf(writtenAs(Kernel.Decl).getLocation());
  std::multimap<StringRef, Span> Touched;
  if (Home)
    Touched.emplace(Home->Source.path(), Span{Name.Begin, Name.Begin + 1});
  for (const Candidate &Offer : Offers.Candidates)
    for (const Edit &Each : Offer.Edits)
      Touched.emplace(Each.File, Span{Each.Begin, Each.End});
  for (const UnitText::File &File : make_second_range(Kernel.Unit.files())) {
    const auto Own = make_range(Touched.equal_range(File.Source.path()));
    const std::string Text = Own.empty() ? "" : File.Source.text().str();
    if (Legality Lines = checkLineEndings(Text); Lines.isRefused())
      return Lines;
    const Exemptions Exempt(Text);
    for (const Exemptions::Part &Part : Exempt.parts())
      if (any_of(make_second_range(Own),
                 [&](Span Each) { return Part.overlaps(Each); }))
        return refused(Part.Reason);
  }
  return legal();
}

} // namespace

PassResult proposeCaps(const KernelToCap &Kernel) {
  if (!Kernel.Target.Kernels.contains(Kernel.Id))
    return {};
  PassResult Offers = isKernel(Kernel.Decl) ? BoundsPass(Kernel, nullptr).run()
                                            : proposePolicyCaps(Kernel);
  if (const Legality May = checkText(Kernel, Offers); May.isRefused())
    return {.Refusals = {{Kernel.Index.Functions.at(Kernel.Id).Where, "bounds",
                          May.reason(), ""}}};
  return Offers;
}

void proposeBounds(PassContext &Ctx) {
  if (!Ctx.Target.Kernels.contains(Ctx.Id))
    return;
  const KernelToCap Kernel = {Ctx.Function.Decl, Ctx.Function.Text.unit(),
                              Ctx.Id, Ctx.Index, Ctx.Target};
  Ctx.setResult(Ctx.Info.IsKernel ? BoundsPass(Kernel, &Ctx.Function).run()
                                  : proposePolicyCaps(Kernel));
}

} // namespace regtrim
