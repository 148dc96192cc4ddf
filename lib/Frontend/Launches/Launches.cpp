// Finds every way in which a unit reaches a kernel, in this build or another.
#include "regtrim/Frontend/Launches.h"

#include "Callees.h"
#include "HelperLaunches.h"
#include "RuntimeCalls.h"
#include "regtrim/Analysis/LaunchShape.h"
#include "regtrim/Frontend/Functions.h"
#include "clang/AST/Mangle.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The words that only other builds compile: those of inactive branches, and
/// those in the calls of macros that another build defines otherwise.
NameSet namesOfOtherBuilds(const UnitText &Unit) {
  NameSet Names;
  for (const UnitText::File &File : make_second_range(Unit.files())) {
    const ArrayRef<RawToken> Tokens = File.Source.tokens();
    for (const auto [Index, Token] : enumerate(Tokens)) {
      if (!Token.isWord())
        continue;
      if (File.isInactive(Token.Begin))
        Unit.addExpansions(Token.Text, Names);
      else if (Unit.variesByBuild(Token.Text))
        for (const RawToken &Part : leadingCall(Tokens.drop_front(Index)))
          Unit.addExpansions(Part.Text, Names);
    }
  }
  return Names;
}

/// The words in the macros that paste, and in their calls, in any build.
NameSet wordsAtPastes(const UnitText &Unit) {
  NameSet Words;
  for (const UnitText::File &File : make_second_range(Unit.files()))
    for (ArrayRef<RawToken> Rest = File.Source.tokens(); !Rest.empty();
         Rest.consume_front()) {
      if (!Rest.front().isWord() || !Unit.isMacro(Rest.front().Text))
        continue;
      NameSet Reached;
      // The result of a macro may be a macro that takes further arguments.
      size_t Length = 0;
      do
        Length += leadingCall(Rest.drop_front(Length)).size();
      while (Length + 1 < Rest.size() && Rest[Length].Text == ")" &&
             Rest[Length + 1].Text == "(");
      for (const RawToken &Part : Rest.take_front(Length))
        Unit.addExpansions(Part.Text, Reached);
      if (Reached.contains("##"))
        Words.insert_range(Reached.keys());
    }
  return Words;
}

struct LaunchCollector : ConstDynamicRecursiveASTVisitor {
  const ParsedUnit &Parsed;
  const SourceManager &SM;
  UnitLaunches Result;
  const FunctionDecl *Inside = nullptr;
  std::map<const FunctionDecl *, FunctionView> Views;
  CallGraph Calls{Parsed.Text};
  FixedValues Fixed;
  HostConstants Constants;
  std::map<const Stmt *, ParentMap> Parents;
  /// The launches so far in each function, by their place in the result.
  std::multimap<const FunctionDecl *, size_t> LaunchesIn;
  HelperLaunches::CallSites Callers;
  /// The launches that do not tell their kernel or their block, and the
  /// functions that make them.
  std::vector<std::pair<const CallExpr *, const FunctionDecl *>> Unresolved;
  /// How a function comes to run, from the least certain way to the most.
  enum class Entry : char { Never, OnSomeDevices, Freely };
  std::map<const FunctionDecl *, Entry> Entries;
  /// As they are written, without instantiations.
  SetVector<const FunctionDecl *> Kernels;
  /// Each mention of a kernel, with the `<<<...>>>` that it is the callee of.
  MapVector<const DeclRefExpr *, const CallExpr *> Mentions;
  DenseSet<const Expr *> Callees;
  DenseSet<SourceLocation> Explained;
  NameSet KernelNames;
  /// The launches that templates hold, and those that an instantiation does.
  std::map<SourceLocation, std::string> InTemplates;
  DenseSet<SourceLocation> Instantiated;

  explicit LaunchCollector(const ParsedUnit &Parsed)
      : Parsed(Parsed), SM(Parsed.Context.getSourceManager()),
        Fixed(Parsed.Text, Parsed.Context), Constants(Fixed, Parsed.Context) {
    ShouldVisitTemplateInstantiations = true;
  }

  void addOtherUse(StringRef Name, StringRef How, const Location &Where) {
    Result.OtherUses.try_emplace(
        Name.str(),
        formatv("{0} at {1}:{2}", How, displayPath(Where.File), Where.Line));
  }

  bool TraverseDecl(const Decl *Node) override {
    if (!Node || SM.isInSystemHeader(Node->getLocation()))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(Node);
    const SaveAndRestore Outer(Inside, Function ? Function : Inside);
    ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
    return true;
  }

  bool VisitNamedDecl(const NamedDecl *Named) override {
    Explained.insert(SM.getSpellingLoc(Named->getLocation()));
    const auto *Function = dyn_cast<FunctionDecl>(Named);
    if (!Function || !isKernel(*Function) || !Function->getIdentifier())
      return true;
    KernelNames.insert(Function->getName());
    if (!Function->isTemplateInstantiation())
      Kernels.insert(Function->getCanonicalDecl());
    if (Function->getTemplateSpecializationKind() >=
        TSK_ExplicitInstantiationDeclaration)
      Explained.insert(SM.getSpellingLoc(Function->getPointOfInstantiation()));
    return true;
  }

  bool VisitMemberExpr(const MemberExpr *Member) override {
    Explained.insert(SM.getSpellingLoc(Member->getMemberLoc()));
    return true;
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    Callees.insert(Call->getCallee()->IgnoreParenImpCasts());
    const RuntimeCall Kind = classifyCall(*Call);
    if (const FunctionDecl *Callee = Call->getDirectCallee();
        Callee && Inside && !Inside->isDependentContext())
      Callers.insert({Callee->getCanonicalDecl(), {Call, Inside}});
    if (Kind == RuntimeCall::Other)
      return true;
    const bool IsInTemplate = Inside && Inside->isDependentContext();
    Fixed.Host = IsInTemplate ? nullptr : viewOfHost();
    if (Kind == RuntimeCall::SetDeviceCacheConfig && !IsInTemplate)
      Result.Settings.push_back(readSetting(*Call, Constants));
    const DeclRefExpr *Kernel = kernelNamedIn(*Call, Fixed);
    if (isLaunch(Kind) && Inside && !IsInTemplate &&
        (!Kernel || !threadsOf(*Call, Constants)))
      Unresolved.emplace_back(Call, Inside);
    if (!Kernel)
      return true;
    // One in a variable has been met, as an address that is taken.
    Callees.insert(Kernel);
    if (Kind == RuntimeCall::Launch)
      Mentions[Kernel] = Call;
    const auto &Function = cast<FunctionDecl>(*Kernel->getDecl());
    const bool Sets = Kind == RuntimeCall::SetAttribute ||
                      Kind == RuntimeCall::SetCacheConfig;
    if (Sets || Kind == RuntimeCall::Inspect)
      Result.Inspected.insert(Function.getNameAsString());
    if (Kind == RuntimeCall::Inspect)
      return true;
    if (IsInTemplate) {
      InTemplates[Call->getBeginLoc()] = Function.getNameAsString();
      return true;
    }
    Instantiated.insert(Call->getBeginLoc());
    if (Sets)
      addSetting(*Call, Function);
    else
      addLaunch(*Call, *Kernel);
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    Explained.insert(SM.getSpellingLoc(Ref->getLocation()));
    const auto *Function = dyn_cast<FunctionDecl>(Ref->getDecl());
    if (Function && Function->getIdentifier() && isKernel(*Function))
      Mentions.try_emplace(Ref);
    if (Function && Function->getIdentifier() && !Callees.contains(Ref))
      addOtherUse(Function->getName(), "its address is taken",
                  locate(Ref->getLocation(), Parsed.Context));
    return true;
  }

  const FunctionView *viewOf(const FunctionDecl &Function) {
    if (FunctionText::checkEditable(Function, Parsed.Text).isRefused())
      return nullptr;
    // A statement that Clang dropped may have changed any variable in it; the
    // view finds the names that are left unexplained.
    return &Views
                .try_emplace(&Function, Function, Parsed.Text, Calls, NameSet())
                .first->second;
  }

  const FunctionView *viewOfHost() {
    return Inside ? viewOf(*Inside) : nullptr;
  }

  void followHelpers() {
    auto ViewOf = [&](const FunctionDecl &Each) { return viewOf(Each); };
    HelperLaunches Helpers(Callers, ViewOf, Fixed, Parsed.Context);
    for (const auto &[Call, Helper] : Unresolved)
      append_range(Result.ThroughHelpers, Helpers.blocksOf(*Call, *Helper));
  }

  Guards guardsOf(const CallExpr &Call) {
    const Stmt *Body = Inside && Inside->getBody() ? Inside->getBody() : &Call;
    return {Call, *Body,
            Parents.try_emplace(Body, const_cast<Stmt *>(Body)).first->second,
            Constants};
  }

  void addLaunch(const CallExpr &Call, const DeclRefExpr &Kernel) {
    // What is known and edited at a launch rests on its being host code.
    if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(&Call);
        Chevrons && Inside &&
        (isKernel(*Inside) || Inside->hasAttr<CUDADeviceAttr>()) &&
        isDeviceLaunch(*Chevrons))
      return addOtherUse(Kernel.getDecl()->getNameAsString(),
                         "device code launches it",
                         locate(Call.getBeginLoc(), Parsed.Context));
    const Guards Before = guardsOf(Call);
    LaunchesIn.emplace(Inside, Result.Launches.size());
    Result.Launches.push_back(
        readLaunch(Call, Kernel, Before, Constants, Parsed));
  }

  void addSetting(const CallExpr &Call, const FunctionDecl &Kernel) {
    KernelSetting &Added =
        Result.Settings.emplace_back(readSetting(Call, Constants));
    Added.Signature = nameOfKernel(Kernel).Signature;
    // A lower limit does not hold for a launch that comes before it.
    for (const size_t Index :
         make_second_range(make_range(LaunchesIn.equal_range(Inside)))) {
      Launch &Earlier = Result.Launches[Index];
      std::optional<int64_t> &Bytes = Earlier.Unguarded.DynamicShared;
      if (Earlier.Signature == Added.Signature &&
          Added.Sets.DynamicSharedLimit &&
          Bytes > Added.Sets.DynamicSharedLimit && Bytes <= DefaultSharedLimit)
        Bytes.reset();
    }
  }

  Entry entryOf(const FunctionDecl &Function, unsigned Depth = 0) {
    constexpr unsigned DeepestCall = 16;
    const auto Sites =
        make_range(Callers.equal_range(Function.getCanonicalDecl()));
    const auto [Known, IsNew] = Entries.try_emplace(&Function, Entry::Freely);
    if (!IsNew || Sites.empty() || Depth > DeepestCall ||
        Result.OtherUses.contains(Function.getNameAsString()))
      return Known->second;
    Entry Best = Entry::Never;
    for (const auto &[Call, Caller] : make_second_range(Sites)) {
      const Entry Outer = entryOf(*Caller, Depth + 1);
      Inside = Caller;
      Fixed.Host = viewOfHost();
      if (const Guards Before = guardsOf(*Call); Before.isReachable())
        Best = std::max(Best, std::min(Outer, Before.asksDevice()
                                                  ? Entry::OnSomeDevices
                                                  : Entry::Freely));
      if (Best == Entry::Freely)
        break;
    }
    return Known->second = Best;
  }

  /// A test of the device that is far from a launch may have nothing to do with
  /// it, so it excuses only shared memory that has been opted in to.
  void applyGuardsOfCallers() {
    for (const auto &[Function, Index] : LaunchesIn) {
      Launch &Site = Result.Launches[Index];
      const Entry How = Function ? entryOf(*Function) : Entry::Freely;
      if (How == Entry::Never)
        Site.Unguarded = {.Place = Site.Request.Place};
      if (How == Entry::OnSomeDevices &&
          any_of(Result.Settings, [&](const KernelSetting &Each) {
            return Each.Signature == Site.Signature &&
                   (Each.Sets.MayRaiseSharedLimit ||
                    Each.Sets.DynamicSharedLimit >= Site.Request.DynamicShared);
          }))
        Site.Unguarded.DynamicShared.reset();
    }
  }

  void findOtherCallees() {
    Fixed.Host = nullptr;
    for (const auto &[Ref, Call] : Mentions)
      for (const std::string &Name :
           otherCallees(*Ref, Call, Kernels.getArrayRef(), Fixed, Parsed.Text))
        addOtherUse(Name, "another build may choose it",
                    locate(Ref->getLocation(), Parsed.Context));
  }

  /// A name that `##` makes starts with a word that is written out.
  void findPasted(const NameSet &OtherBuilds) {
    if (!OtherBuilds.contains("##"))
      return;
    const NameSet Pasted = wordsAtPastes(Parsed.Text);
    for (const StringRef Name : KernelNames.keys())
      for (size_t Length = 1; Length < Name.size(); ++Length)
        if (const StringRef Start = Name.take_front(Length);
            OtherBuilds.contains(Start) && Pasted.contains(Start))
          Result.OtherUses.try_emplace(
              Name.str(), "code that this build leaves out may paste its name "
                          "together");
  }

  /// Finds mentions of kernels in code that this parse does not show.
  void findUnexplained() {
    for (const auto &[Loc, Name] : InTemplates)
      if (!Instantiated.contains(Loc))
        addOtherUse(
            Name, "a template that this build does not instantiate launches it",
            locate(Loc, Parsed.Context));
    const NameSet OtherBuilds = namesOfOtherBuilds(Parsed.Text);
    for (const auto &[Id, File] : Parsed.Text.files())
      for (const RawToken &Outer : File.Source.tokens())
        for (const RawToken &Token :
             Outer.isDirective() ? ArrayRef(Outer.Parts) : ArrayRef(Outer)) {
          Result.UsesCooperation |= is_contained(
              {"cudaLaunchCooperativeKernel", "cudaLaunchAttributeCooperative",
               "cuLaunchCooperativeKernel", "CU_LAUNCH_ATTRIBUTE_COOPERATIVE"},
              Token.Text);
          if (KernelNames.contains(Token.Text) &&
              (Outer.Is == Directive::None || Outer.Is == Directive::Define) &&
              (!Explained.contains(SM.getComposedLoc(Id, Token.Begin)) ||
               (Outer.isDirective() && OtherBuilds.contains(Token.Text))))
            addOtherUse(Token.Text, "code that this build leaves out names it",
                        File.Source.locate(Token.Begin));
        }
    findPasted(OtherBuilds);
  }
};

} // namespace

UnitLaunches findLaunches(const ParsedUnit &Parsed) {
  LaunchCollector Visitor(Parsed);
  traverseUserCode(Visitor, Parsed.Context);
  Visitor.findUnexplained();
  Visitor.findOtherCallees();
  Visitor.applyGuardsOfCallers();
  Visitor.followHelpers();
  return std::move(Visitor.Result);
}

KernelName nameOfKernel(const FunctionDecl &Kernel) {
  const std::unique_ptr<MangleContext> Mangler(
      Kernel.getASTContext().createMangleContext());
  if (Kernel.isInvalidDecl() || !Mangler->shouldMangleDeclName(&Kernel))
    return demangleKernel(Kernel.getNameAsString());
  std::string Symbol;
  raw_string_ostream Out(Symbol);
  Mangler->mangleName(GlobalDecl(&Kernel, KernelReferenceKind::Kernel), Out);
  return demangleKernel(Symbol);
}

} // namespace regtrim
