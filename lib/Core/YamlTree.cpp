// Builds a YamlTree, and rejects the parts of YAML that settings do not need.
#include "YamlTree.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"
#include "llvm/Support/YAMLTraits.h"

using namespace llvm;

namespace regtrim {
namespace {

class TreeBuilder {
public:
  explicit TreeBuilder(StringRef Name) : Name(Name) {
    Buffers.setDiagHandler(
        [](const SMDiagnostic &Problem, void *Self) {
          static_cast<TreeBuilder *>(Self)->addError(
              Problem.getLineNo(), "not valid YAML: " + Problem.getMessage());
        },
        this);
  }

  Expected<YamlTree> parse(StringRef Written) {
    const std::string Text = checkLines(Written);
    yaml::Stream Documents(Text, Buffers, /*ShowColors=*/false);
    YamlTree Root;
    for (yaml::Document &Each : Documents) {
      YamlTree Next = build(Each.getRoot(), 0);
      if (Root.Is == YamlTree::Kind::Nothing)
        Root = std::move(Next);
      else if (Next.Is != YamlTree::Kind::Nothing)
        addError(Next.Line, "a second document starts here");
    }
    if (!FirstProblem.empty())
      return failure("{0}", FirstProblem);
    return Root;
  }

private:
  void addError(unsigned Line, const Twine &What) {
    if (FirstProblem.empty())
      FirstProblem = (Name + ":" + Twine(Line) + ": " + What).str();
  }

  /// The parser lets some of these pass, with another meaning, and trips over
  /// tabs on lines that say nothing. Returns the text with those lines blank.
  std::string checkLines(StringRef Text) {
    std::string Kept;
    if (Text.contains('\0'))
      addError(1, "this is not UTF-8 text: save it as UTF-8");
    unsigned Number = 0;
    for (const StringRef Line : split(Text, '\n')) {
      ++Number;
      const StringRef Content = Line.ltrim();
      if (Content.empty() || Content.starts_with("#")) {
        Kept += '\n';
        continue;
      }
      Kept += Line.rtrim().str() + '\n';
      if (Line.drop_back(Content.size()).contains('\t'))
        addError(Number, "YAML is indented with spaces, and this has a tab");
      if (!json::isUTF8(Line))
        addError(Number, "this is not UTF-8 text: save it as UTF-8");
      if (Content.ltrim("- ").starts_with("*"))
        addError(Number, NeedsQuotes);
      if (Content.ltrim("- ").starts_with("!"))
        addError(Number, NoTags);
    }
    return Kept;
  }

  unsigned lineOf(const yaml::Node &Node) const {
    const SMLoc Start = Node.getSourceRange().Start;
    return Start.isValid() ? Buffers.FindLineNumber(Start) : 1;
  }

  void addEntry(yaml::KeyValueNode &Pair, YamlTree &Map, unsigned Depth) {
    const YamlTree Key = build(Pair.getKey(), Depth);
    if (Key.Is != YamlTree::Kind::Scalar)
      addError(Key.Line, "expected a key; a glob may need quotes");
    for (const YamlTree &Earlier : Map.Items)
      if (Earlier.Key == Key.Text)
        addError(Key.Line, formatv("'{0}' is already set on line {1}", Key.Text,
                                   Earlier.Line));
    YamlTree &Value = Map.Items.emplace_back(build(Pair.getValue(), Depth));
    Value.Key = Key.Text;
    Value.Line = Key.Line;
  }

  YamlTree build(yaml::Node *Node, unsigned Depth) {
    constexpr unsigned Deepest = 32;
    YamlTree Tree;
    if (!Node || (isa<yaml::NullNode>(Node) && Node->getRawTag().empty()))
      return Tree;
    Tree.Line = lineOf(*Node);
    if (Depth > Deepest) {
      addError(Tree.Line, "this is nested too deeply");
    } else if (isa<yaml::AliasNode>(Node)) {
      addError(Tree.Line, NeedsQuotes);
    } else if (!Node->getRawTag().empty()) {
      addError(Tree.Line, NoTags);
    } else if (auto *Scalar = dyn_cast<yaml::ScalarNode>(Node)) {
      SmallString<64> Storage;
      Tree.Text = Scalar->getValue(Storage);
      if (!yaml::isNull(Scalar->getRawValue()))
        Tree.Is = YamlTree::Kind::Scalar;
    } else if (auto *List = dyn_cast<yaml::SequenceNode>(Node)) {
      Tree.Is = YamlTree::Kind::List;
      for (yaml::Node &Item : *List)
        if (YamlTree Next = build(&Item, Depth + 1);
            Next.Is != YamlTree::Kind::Nothing)
          Tree.Items.push_back(std::move(Next));
    } else if (auto *Map = dyn_cast<yaml::MappingNode>(Node)) {
      Tree.Is = YamlTree::Kind::Map;
      for (yaml::KeyValueNode &Pair : *Map)
        addEntry(Pair, Tree, Depth + 1);
    } else {
      addError(Tree.Line, "blocks of text (| and >) are not read");
    }
    return Tree;
  }

  static constexpr const char *NeedsQuotes =
      "a glob that starts with * needs quotes; aliases are not read";
  static constexpr const char *NoTags =
      "tags are not read; text that starts with ! needs quotes";
  const StringRef Name;
  SourceMgr Buffers;
  std::string FirstProblem;
};

} // namespace

Expected<YamlTree> parseYaml(StringRef Text, StringRef Name) {
  // The parser would count the mark as indentation.
  return TreeBuilder(Name).parse(withoutByteOrderMark(Text));
}

} // namespace regtrim
