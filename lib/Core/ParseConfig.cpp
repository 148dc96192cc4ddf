// Reads .regtrim.yaml, and reports every mistake in it with its line.
#include "YamlTree.h"
#include "regtrim/Core/Config.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VersionTuple.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {
namespace {

using Kind = YamlTree::Kind;
/// What is wrong with a word; absent if nothing is.
using Mistake = std::optional<std::string>;

constexpr int LatestVersion = 1;
constexpr StringRef TopKeys[] = {"version", "architectures", "flags",
                                 "passes",  "exclude",       "min-cuda",
                                 "kernels", "check"};
/// Files of version 1 may name these passes, which select nothing.
constexpr StringRef RemovedPasses[] = {"specialise", "narrow", "params"};
constexpr StringRef KernelKeys[] = {"max-regs", "min-blocks", "block-size"};
constexpr StringRef CheckKeys[] = {"baseline", "rules", "waivers"};
constexpr StringRef WaiverKeys[] = {"kernel", "rules", "reason"};

std::string describe(const YamlTree &Value) {
  return Value.Is == Kind::Scalar ? "'" + Value.Text + "'"
         : Value.Is == Kind::List ? "a list"
         : Value.Is == Kind::Map  ? "a map"
                                  : "nothing";
}

/// Goes on after a mistake, so that one run lists them all.
class Reader {
public:
  Reader(std::string Name, ArrayRef<StringRef> KnownPasses)
      : Name(std::move(Name)), KnownPasses(KnownPasses) {}

  Error read(const YamlTree &Root, Config &Into) {
    // A later version may have keys that this one would call mistakes.
    if (isMap(Root, "the file takes 'key: value' lines") && isReadable(Root))
      for (const YamlTree &Entry : Root.Items)
        readSetting(Entry, Into);
    return std::move(Mistakes);
  }

private:
  void addError(const YamlTree &At, const Twine &What) {
    Mistakes = joinErrors(std::move(Mistakes),
                          failure("{0}:{1}: {2}", Name, At.Line, What.str()));
  }

  void wrongType(const YamlTree &Value, const Twine &Wanted) {
    addError(Value, Wanted + ", not " + describe(Value));
  }

  bool isMap(const YamlTree &Value, const Twine &Wanted) {
    if (Value.Is != Kind::Map && Value.Is != Kind::Nothing)
      wrongType(Value, Wanted);
    return Value.Is == Kind::Map;
  }

  bool isReadable(const YamlTree &Root) {
    const auto Entry = std::ranges::find(Root.Items, "version", &YamlTree::Key);
    if (Entry == Root.Items.end())
      return true;
    int Version = 0;
    if (StringRef(Entry->Text).getAsInteger(10, Version) || Version <= 0)
      wrongType(*Entry, "'version' takes " + Twine(LatestVersion));
    else if (Version > LatestVersion)
      addError(*Entry, formatv("version {0} needs a later regtrim; this one "
                               "reads version {1}",
                               Version, LatestVersion));
    return 0 < Version && Version <= LatestVersion;
  }

  std::optional<int> number(const YamlTree &Entry, int Least, int Most) {
    if (int Value = 0; !StringRef(Entry.Text).getAsInteger(10, Value) &&
                       Least <= Value && Value <= Most)
      return Value;
    wrongType(Entry, formatv("'{0}' takes a whole number from {1} to {2}",
                             Entry.Key, Least, Most));
    return std::nullopt;
  }

  std::vector<std::string> list(const YamlTree &Entry,
                                function_ref<Mistake(StringRef)> Check) {
    const std::string Wanted =
        "'" + Entry.Key + "' takes a list such as [a, b]";
    const bool IsSingle = Entry.Is == Kind::Scalar;
    if (Entry.Is == Kind::Map ||
        (IsSingle && Entry.Text.find_first_of(", ") != std::string::npos)) {
      wrongType(Entry, Wanted);
      return {};
    }
    std::vector<std::string> Words;
    for (const YamlTree &Item :
         IsSingle ? ArrayRef(Entry) : ArrayRef(Entry.Items)) {
      if (Item.Is != Kind::Scalar)
        wrongType(Item, "an item of '" + Entry.Key + "' takes a name");
      else if (is_contained(Words, Item.Text))
        addError(Item, describe(Item) + " is listed twice");
      else if (const Mistake What = Check(Item.Text))
        addError(Item, *What);
      else
        Words.push_back(Item.Text);
    }
    return Words;
  }

  /// Unlike other lists, it may repeat a word, and a word may hold a comma.
  std::vector<std::string> flags(const YamlTree &Entry) {
    if (Entry.Is == Kind::Map || Entry.Is == Kind::Scalar) {
      wrongType(Entry, "'flags' takes a list such as [-Iinclude, -DN=4]");
      return {};
    }
    std::vector<std::string> Words;
    for (const YamlTree &Item : Entry.Items)
      if (Item.Is != Kind::Scalar || Item.Text.empty())
        wrongType(Item, "an item of 'flags' takes one argument of nvcc");
      else if (Regex("^-(I|[^I][-_a-zA-Z0-9]*) ").match(Item.Text))
        addError(Item, describe(Item) + " is several arguments: make each an "
                                        "item of its own");
      else
        Words.push_back(Item.Text);
    return Words;
  }

  static Mistake checkArchitecture(StringRef Word) {
    if (Regex("^sm_[0-9]{2,}[a-z]?$").match(Word))
      return std::nullopt;
    return formatv("an architecture is written like sm_90, not '{0}'", Word);
  }

  Mistake checkPass(StringRef Word) const {
    if (KnownPasses.empty() || is_contained(KnownPasses, Word) ||
        is_contained(RemovedPasses, Word))
      return std::nullopt;
    return formatv("unknown pass '{0}': {1}", Word,
                   suggestionFor(Word, KnownPasses));
  }

  static Mistake checkGlob(StringRef Word) {
    if (Word.empty())
      return "a glob is empty";
    if (Word.starts_with("!") || Word.contains('{'))
      return formatv("'{0}': a glob has *, ? and [], but no leading ! or {{}",
                     Word);
    if (Error Failed = GlobPattern::create(Word).takeError())
      return formatv("'{0}': {1}", Word, toString(std::move(Failed)));
    return std::nullopt;
  }

  static Mistake checkPath(StringRef Word) {
    if (Word.starts_with("/"))
      return formatv("'{0}' must be relative to this file: start it with ./",
                     Word);
    if (Word.contains('\\'))
      return formatv("'{0}': directories are separated by /", Word);
    return checkGlob(Word);
  }

  std::optional<int> cudaVersion(const YamlTree &Entry) {
    if (VersionTuple Version;
        !Version.tryParse(Entry.Text) && Version.getMajor() > 0 &&
        Version.getMajor() < 100 && Version.getMinor().value_or(0) < 100)
      return (Version.getMajor() * 100) + Version.getMinor().value_or(0);
    wrongType(Entry, "'min-cuda' takes a version such as 12.4");
    return std::nullopt;
  }

  void unknownKey(const YamlTree &Entry, ArrayRef<StringRef> Known) {
    const StringRef Key = Entry.Key;
    if (Known.data() != CheckKeys && is_contained(CheckKeys, Key))
      return addError(Entry,
                      "unknown key '" + Key + "': it belongs under 'check'");
    addError(Entry,
             "unknown key '" + Key + "': " +
                 (is_contained(KernelKeys, Key)
                      ? "it belongs under a kernel's name in 'kernels'"
                  : is_contained(TopKeys, Key) ? "it belongs at the top level"
                                               : suggestionFor(Key, Known)));
  }

  Config::KernelRule kernelRule(const YamlTree &Rule) {
    if (const Mistake What = checkGlob(Rule.Key))
      addError(Rule, *What);
    KernelSettings Settings;
    if (Rule.Is != Kind::Map)
      wrongType(Rule, "the kernel '" + Rule.Key +
                          "' takes settings such as {max-regs: 40}");
    else
      for (const YamlTree &Entry : Rule.Items) {
        if (Entry.Key == "max-regs")
          Settings.MaxRegisters = number(Entry, 16, 255);
        else if (Entry.Key == "min-blocks")
          Settings.MinBlocks = number(Entry, 1, 64);
        else if (Entry.Key == "block-size")
          Settings.BlockSize = number(Entry, 1, 1024);
        else
          unknownKey(Entry, KernelKeys);
      }
    return {Rule.Key, Settings, Rule.Line};
  }

  std::string text(const YamlTree &Entry) {
    const StringRef Text = StringRef(Entry.Text).trim();
    if (Entry.Is != Kind::Scalar || Text.empty())
      wrongType(Entry, "'" + Entry.Key + "' takes some text");
    return Text.str();
  }

  /// The names of the rules that have settings, by their number.
  static SmallVector<StringRef> ruleNames() {
    return map_to_vector(
        ArrayRef(AllRules).take_front(static_cast<size_t>(Rule::Worse)),
        std::mem_fn(&RuleInfo::Name));
  }

  static Rule ruleNamed(StringRef Word) {
    const SmallVector<StringRef> Names = ruleNames();
    assert(is_contained(Names, Word) && "checkRule() must have passed");
    return static_cast<Rule>(find(Names, Word) - Names.begin());
  }

  static Mistake checkRule(StringRef Word) {
    if (is_contained(ruleNames(), Word))
      return std::nullopt;
    return formatv("unknown rule '{0}': {1}", Word,
                   suggestionFor(Word, ruleNames()));
  }

  void readSeverity(const YamlTree &Entry, CheckSettings &Into) {
    const auto *Level = find(SeverityNames, StringRef(Entry.Text));
    if (const Mistake What = checkRule(Entry.Key))
      addError(Entry, *What);
    else if (Level == std::end(SeverityNames))
      wrongType(Entry, "'" + Entry.Key + "' takes error, warning, note or off");
    else
      Into.Severities[ruleNamed(Entry.Key)] =
          static_cast<Severity>(Level - SeverityNames);
  }

  Waiver waiver(const YamlTree &Item) {
    Waiver Result = {.Line = Item.Line};
    if (Item.Is != Kind::Map) {
      wrongType(Item, "a waiver takes a 'kernel' and a 'reason'");
      return Result;
    }
    for (const YamlTree &Entry : Item.Items) {
      if (Entry.Key == "kernel") {
        Result.Pattern = text(Entry);
        if (const Mistake What = checkGlob(Result.Pattern);
            What && !Result.Pattern.empty())
          addError(Entry, *What);
      } else if (Entry.Key == "reason") {
        Result.Reason = text(Entry);
      } else if (Entry.Key == "rules") {
        if (Entry.Items.empty() && Entry.Is != Kind::Scalar)
          addError(Entry, "'rules' is empty: name one, or leave the key out");
        for (const std::string &Word : list(Entry, checkRule))
          Result.Rules.push_back(ruleNamed(Word));
      } else {
        unknownKey(Entry, WaiverKeys);
      }
    }
    for (const StringRef Key : {"kernel", "reason"})
      if (none_of(Item.Items,
                  [&](const YamlTree &Entry) { return Entry.Key == Key; }))
        addError(Item, "a waiver needs a '" + Key + "'");
    return Result;
  }

  void readCheckSetting(const YamlTree &Entry, Config &Into) {
    if (Entry.Key == "baseline") {
      Into.Check.Baseline =
          std::filesystem::path(Into.File).parent_path() / text(Entry);
    } else if (Entry.Key == "rules") {
      if (isMap(Entry, "'rules' takes lines such as 'stack: warning'"))
        for (const YamlTree &Item : Entry.Items)
          readSeverity(Item, Into.Check);
    } else if (Entry.Key != "waivers") {
      unknownKey(Entry, CheckKeys);
    } else if (Entry.Is == Kind::Map || Entry.Is == Kind::Scalar) {
      wrongType(Entry, "'waivers' takes a list of '- kernel: name'");
    } else {
      for (const YamlTree &Item : Entry.Items)
        Into.Check.Waivers.push_back(waiver(Item));
    }
  }

  void readSetting(const YamlTree &Entry, Config &Into) {
    if (Entry.Key == "architectures") {
      Into.Architectures = list(Entry, checkArchitecture);
    } else if (Entry.Key == "flags") {
      Into.Flags = flags(Entry);
    } else if (Entry.Key == "passes") {
      if (Entry.Items.empty() && Entry.Is != Kind::Scalar)
        addError(Entry, "'passes' is empty: name one, or leave the key out to "
                        "use them all");
      Into.Passes =
          list(Entry, [&](StringRef Word) { return checkPass(Word); });
    } else if (Entry.Key == "exclude") {
      Into.Excluded = list(Entry, checkPath);
    } else if (Entry.Key == "min-cuda") {
      Into.OldestCuda = cudaVersion(Entry);
    } else if (Entry.Key == "kernels") {
      if (isMap(Entry, "'kernels' takes lines such as 'name: {max-regs: 40}'"))
        for (const YamlTree &Rule : Entry.Items)
          Into.Kernels.push_back(kernelRule(Rule));
    } else if (Entry.Key == "check") {
      if (isMap(Entry, "'check' takes 'baseline', 'rules' and 'waivers'"))
        for (const YamlTree &Item : Entry.Items)
          readCheckSetting(Item, Into);
    } else if (Entry.Key != "version") {
      unknownKey(Entry, TopKeys);
    }
  }

  const std::string Name;
  const ArrayRef<StringRef> KnownPasses;
  Error Mistakes = Error::success();
};

} // namespace

Expected<Config> parseConfig(StringRef Text, StringRef File,
                             ArrayRef<StringRef> KnownPasses) {
  Config Result = {absolutePath(File)};
  const std::string Name = displayPath(Result.File);
  auto Root = parseYaml(Text, Name);
  if (!Root)
    return Root.takeError();
  if (Error Failed = Reader(Name, KnownPasses).read(*Root, Result))
    return Failed;
  return Result;
}

} // namespace regtrim
