// Tells when the host's side needs a parse of its own, and merges what it
// shows.
#include "HostSide.h"

#include "regtrim/Core/CapGuard.h"
#include "regtrim/Frontend/Functions.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool testsArchitecture(const UnitText::Branch &Branch,
                              const UnitText &Unit) {
  NameSet Names;
  for (const RawToken *Test : Branch.Tests)
    for (const RawToken &Part : Test->Parts)
      Unit.addExpansions(Part.Text, Names);
  return any_of(Names.keys(), [](StringRef Name) {
    return Name.starts_with("__CUDA_ARCH_");
  });
}

static bool isGuard(const RawToken &Line, const SourceText &Source) {
  return any_of(readGuards(Source.text()), [&](const CapGuard &Each) {
    return Each.Begin <= Line.Begin && Line.Begin < Each.End;
  });
}

bool hostMayDiffer(const ParsedUnit &Parsed, const UnitLaunches &Device) {
  if (Device.Launches.empty() && Device.Settings.empty() &&
      Device.OtherUses.empty())
    return false;

  std::multimap<const UnitText::File *, Span> DeviceCode;
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::UserFiles))
    if (isKernel(*Each) || !runsOnHost(*Each))
      DeviceCode.insert(Parsed.Text.textOf(Each->getSourceRange()));
  for (const UnitText::File &File : make_second_range(Parsed.Text.files()))
    for (const UnitText::Branch &Each : File.Branches) {
      if (!testsArchitecture(Each, Parsed.Text))
        continue;
      const bool IsDeviceCode =
          any_of(make_second_range(make_range(DeviceCode.equal_range(&File))),
                 [&](Span Function) { return Function.contains(Each); });
      for (const RawToken &Token : File.Source.tokens(Each))
        if (Token.Is == Directive::Define ? !isGuard(Token, File.Source)
                                          : !IsDeviceCode)
          return true;
    }
  return false;
}

void takeHostValues(UnitLaunches &Device, const UnitLaunches &Host) {
  std::multimap<std::tuple<StringRef, unsigned, StringRef>, const Launch *>
      Unmatched;
  for (const Launch &Each : Host.Launches)
    Unmatched.insert({{Each.Where.File, Each.Offset, Each.Signature}, &Each});
  for (Launch &Each : Device.Launches) {
    const auto [Match, End] =
        Unmatched.equal_range({Each.Where.File, Each.Offset, Each.Signature});
    if (Match == End) {
      Each.Unguarded = {.Place = Each.Request.Place};
      continue;
    }
    const Launch &Real = *Match->second;
    Unmatched.erase(Match);
    Each.BlockIsFixed &= Real.BlockIsFixed;
    Each.SharedIsFixed &= Real.SharedIsFixed;
    if (Each.Request.Block.volume() != Real.Request.Block.volume())
      Each.BlockSpelling.reset();
    Each.Request = Real.Request;
    Each.Unguarded = Real.Unguarded;
    Each.IsReachable = Real.IsReachable;
  }
  for (const Launch *Each : make_second_range(Unmatched))
    Device.Launches.push_back(*Each);

  if (Device.Settings.size() == Host.Settings.size())
    for (auto [Seen, Real] : zip(Device.Settings, Host.Settings))
      Seen.Sets = Real.Sets;
  else
    append_range(Device.Settings, Host.Settings);
}

} // namespace regtrim
