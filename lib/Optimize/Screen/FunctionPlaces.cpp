// Reads the places from one parse of the device side. A place that is wrong
// costs only time: its copy does not compile, and is measured in the usual way.
#include "FunctionPlaces.h"

#include "regtrim/Analysis/CallGraph.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

using Copy = FunctionPlace::Copy;

static std::string emptyBodyOf(const FunctionText &Text) {
  std::string Body = "{\n";
  for (const RawToken &Token : Text.source().tokens(Text.body()))
    if (Token.isDirective() && Token.Is != Directive::Unroll &&
        Token.Is != Directive::Other)
      Body.append(Token.Text).push_back('\n');
  return Body + "}";
}

/// Clang's start of a member leaves out attributes and macros in front of it.
static unsigned startOfMember(const SourceText &Source, unsigned Begin) {
  for (;;) {
    const RawToken &Before = Source.tokenBefore(Begin);
    if (Before.isDirective() ||
        is_contained({"", ";", "{", "}", ":"}, Before.Text))
      return Begin;
    Begin = Before.Begin;
  }
}

static Span nameOfCall(const FunctionDecl &Operator, const UnitText &Unit) {
  const Span Name = Unit.textOf(Operator.getNameInfo().getSourceRange()).second;
  return {Name.Begin, Name.End + 1};
}

static std::optional<Edit> declareAgain(const FunctionDecl &InClass,
                                        StringRef Name, const UnitText &Unit) {
  const auto [File, Text] = Unit.textOf(InClass.getSourceRange());
  if (!File)
    return std::nullopt;
  const SourceText &Source = File->Source;
  const unsigned Begin = startOfMember(Source, Text.Begin);
  const StringRef Head = Source.text({Begin, Source.tokenAt(Text.End).End});
  const std::string Named =
      InClass.getIdentifier()
          ? Head.str()
          : replaced(Head, Source.text(nameOfCall(InClass, Unit)), Name);
  return Edit{Source.path(), Begin, Begin, Named + ";"};
}

static void describeMember(const CXXMethodDecl &Written, bool IsLaunched,
                           const FunctionText &Text, FunctionPlace &Into) {
  const bool IsCall = IsLaunched && Written.getOverloadedOperator() == OO_Call;
  if (Written.isVirtual() || (!IsCall && !Written.getIdentifier()))
    return;
  if (IsCall) {
    Into.Name = "regtrim_call";
    const Span Old = nameOfCall(Written, Text.unit());
    Into.NewName = {Into.File, Old.Begin, Old.End, Into.Name};
  }
  if (Written.isOutOfLine())
    Into.InClass =
        declareAgain(*Written.getFirstDecl(), Into.Name, Text.unit());
  else
    Into.Whole.Begin = startOfMember(Text.source(), Text.whole().Begin);
  Into.How = IsCall ? Copy::AsNamedMember : Copy::Renamed;
}

/// The statement that holds \p Lambda and, if that gives it a name, those up to
/// the last use of the name.
static std::optional<Span> launchOf(const FunctionDecl &Lambda,
                                    const FunctionText &Text) {
  const FunctionDecl *Around = functionAround(Lambda);
  if (!Around)
    return std::nullopt;
  std::optional<Span> Found;
  forEachNode(*Around->getBody(), [&](const Stmt &Node) {
    const auto *Block = dyn_cast<CompoundStmt>(&Node);
    if (!Block)
      return;
    SmallVector<const VarDecl *> Names;
    for (const Stmt *Each : Block->body()) {
      const Span Own = Text.coverOf(Each->getSourceRange());
      if (Own.contains(Text.whole())) {
        Found = Own;
        Names = variablesOf(*Each);
      } else if (!Names.empty() && anyNode(*Each, [&](const Stmt &Use) {
                   return is_contained(Names, variableIn(Use));
                 })) {
        Found->End = Own.End;
      }
    }
  });
  if (Found && Text.source().tokenAt(Found->End).Text == ";")
    Found->End = Text.source().tokenAt(Found->End).End;
  return Found;
}

static void describeFreeFunction(const FunctionDecl &Written,
                                 const FunctionText &Text,
                                 FunctionPlace &Into) {
  if (Written.getPreviousDecl() && !isKernel(Written))
    Into.Prototype =
        Text.source().text({Into.Whole.Begin, Text.body().Begin}).str() + ";\n";
  auto IsOnlyOnPrototype = [](const Attr *Each) {
    return Each->isInherited() && !isa<CUDAGlobalAttr, CUDADeviceAttr>(Each);
  };
  if (Written.getIdentifier() && !Written.getQualifier() &&
      !Written.getFriendObjectKind() &&
      none_of(Written.attrs(), IsOnlyOnPrototype))
    Into.How = Copy::Renamed;
}

static void describeText(const FunctionDecl &Function, bool IsKernelBody,
                         const UnitText &Unit, FunctionPlace &Into) {
  const FunctionText Text(Function, Unit);
  const FunctionDecl &Written = writtenAs(Function);
  Into.File = Text.source().path();
  Into.Body = Text.body();
  if (IsKernelBody && Function.getReturnType()->isVoidType())
    Into.EmptyBody = emptyBodyOf(Text);
  const std::optional<unsigned> FileScope = Text.fileScopeOffset();
  if (!FileScope)
    return;
  Into.FileScope = *FileScope;
  Into.Whole = {*FileScope, Text.body().End};
  if (isLambdaCallOperator(&Function)) {
    if (const std::optional<Span> Launch = launchOf(Function, Text)) {
      Into.Whole = *Launch;
      Into.How = Copy::WithItsLaunch;
    }
  } else if (const auto *Member = dyn_cast<CXXMethodDecl>(&Written)) {
    describeMember(*Member, IsKernelBody, Text, Into);
  } else {
    describeFreeFunction(Written, Text, Into);
  }
}

static FunctionPlaces placesIn(const ParsedUnit &Parsed,
                               const ProjectIndex &Index) {
  CallGraph Calls(Parsed.Text);
  std::map<const FunctionDecl *, FunctionId> Ids;
  for (const auto *Each : definitionsIn(Parsed, Within::UserFiles))
    Ids[Each] = idOf(*Each, Parsed.Text);
  SetVector<const FunctionDecl *> OnDevice;
  for (const auto &[Each, Id] : Ids)
    if (Index.Kernels.contains(Id))
      OnDevice.insert_range(Calls.reachableFrom(*Each));
  FunctionPlaces Found;
  for (const FunctionDecl *Each : OnDevice) {
    if (!Ids.contains(Each))
      continue;
    const bool IsKernelBody = Index.Kernels.contains(Ids[Each]);
    FunctionPlace &Place = Found[Ids[Each]];
    for (const FunctionDecl *Callee : Calls.reachableFrom(*Each))
      if (Ids.contains(Callee))
        Place.Reaches.insert(Ids[Callee]);
    if (Each->getIdentifier())
      Place.Name = Each->getName();
    if (functionAround(*Each) && !IsKernelBody)
      Place.How = Copy::WithItsFunction;
    else if (checkEditable(*Each, Parsed).isLegal())
      describeText(*Each, IsKernelBody, Parsed.Text, Place);
  }
  return Found;
}

FunctionPlaces findPlaces(Parser &Clang, const Unit &Source,
                          const Sources &Texts, const ProjectIndex &Index) {
  FunctionPlaces Found;
  consumeError(
      Clang.parse(Source, Side::Device, Texts, [&](const ParsedUnit &Parsed) {
        Found = placesIn(Parsed, Index);
      }));
  // The address of an overloaded kernel cannot be taken by its name alone.
  StringMap<int> Namesakes;
  for (const FunctionPlace &Each : make_second_range(Found))
    ++Namesakes[Each.Name];
  for (auto &[Id, Each] : Found)
    if (Each.How == Copy::Renamed && Index.Kernels.contains(Id) &&
        Namesakes[Each.Name] > 1)
      Each.How = Copy::Impossible;
  return Found;
}

} // namespace regtrim
