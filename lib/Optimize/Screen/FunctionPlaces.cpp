// Reads the places from one parse of the device side.
#include "FunctionPlaces.h"

#include "regtrim/Analysis/CallGraph.h"
#include "regtrim/Frontend/Functions.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static std::string emptyBodyOf(const FunctionText &Text) {
  std::string Body = "{\n";
  for (const RawToken &Token : Text.source().tokens(Text.body()))
    if (Token.isDirective() && Token.Is != Directive::Unroll &&
        Token.Is != Directive::Other)
      Body.append(Token.Text).push_back('\n');
  return Body + "}";
}

static void describeText(const FunctionDecl &Function, const UnitText &Unit,
                         FunctionPlace &Into) {
  const FunctionText Text(Function, Unit);
  const FunctionDecl &Written = writtenAs(Function);
  const std::optional<unsigned> Begin = Text.fileScopeOffset();
  Into.File = Text.source().path();
  Into.Whole = {Begin.value_or(0), Text.body().End};
  Into.Body = Text.body();
  Into.EmptyBody = emptyBodyOf(Text);
  Into.IsKernel = isKernel(Function);
  if (Written.getPreviousDecl() && !Into.IsKernel)
    Into.Prototype =
        Text.source().text({Into.Whole.Begin, Text.body().Begin}).str() + ";\n";
  auto IsOnlyOnPrototype = [](const Attr *Each) {
    return Each->isInherited() && !isa<CUDAGlobalAttr, CUDADeviceAttr>(Each);
  };
  Into.CanBeCopied = Begin && !isa<CXXMethodDecl>(Written) &&
                     !Written.getQualifier() &&
                     !Written.getFriendObjectKind() &&
                     none_of(Written.attrs(), IsOnlyOnPrototype);
}

FunctionPlaces findPlaces(Parser &Clang, const Unit &Source,
                          const Sources &Texts) {
  FunctionPlaces Found;
  consumeError(
      Clang.parse(Source, Side::Device, Texts, [&](const ParsedUnit &Parsed) {
        CallGraph Calls(Parsed.Text);
        std::map<const FunctionDecl *, FunctionId> Ids;
        for (const auto *Each : definitionsIn(Parsed, Within::UserFiles))
          Ids[Each] = idOf(*Each, Parsed.Text);
        SetVector<const FunctionDecl *> OnDevice;
        for (const auto *Each : make_first_range(Ids))
          if (isKernel(*Each))
            OnDevice.insert_range(Calls.reachableFrom(*Each));
        for (const FunctionDecl *Each : OnDevice) {
          if (!Ids.contains(Each))
            continue;
          FunctionPlace &Place = Found[Ids[Each]];
          for (const FunctionDecl *Callee : Calls.reachableFrom(*Each))
            if (Ids.contains(Callee))
              Place.Reaches.insert(Ids[Callee]);
          Place.Name = Each->getNameAsString();
          if (Each->getIdentifier() && checkEditable(*Each, Parsed).isLegal())
            describeText(*Each, Parsed.Text, Place);
        }
      }));
  // A copy takes all the calls of its name, so it must have no overloads.
  StringMap<int> Namesakes;
  for (const FunctionPlace &Each : make_second_range(Found))
    ++Namesakes[Each.Name];
  for (FunctionPlace &Each : make_second_range(Found))
    Each.CanBeCopied &= Namesakes[Each.Name] == 1;
  return Found;
}

} // namespace regtrim
