// Chooses the groups of statements that split puts behind guards.
#pragma once

#include "regtrim/Analysis/Chunks.h"
#include "regtrim/Analysis/FoldedMath.h"
#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Items that go behind one guard.
struct Group {
  const Block *In = nullptr;
  ItemRange Items;
  /// Declared in the group and needed after it.
  std::vector<const Local *> Lifted;

  Span span() const { return In->spanOf(Items.First, Items.Last); }
};

/// Cuts a function into groups of statements.
class GroupPlanner {
public:
  explicit GroupPlanner(PassContext &Ctx);

  /// About \p Parts groups, cut where the fewest values are live; or the
  /// paragraphs and blocks of the text, if \p Parts is 0. In source order.
  std::vector<Group> plan(unsigned Parts);

private:
  struct Layout {
    std::vector<bool> StaysOutside;
    std::vector<int> LiveBefore; ///< In registers.
  };
  bool setsFoldedConstant(const Item &Statement) const;
  bool staysOutside(const Item &Statement, const Block &In);
  std::vector<int> countLive(const Block &In) const;
  size_t endOfGroup(const Block &In, ItemRange Run, unsigned Tokens) const;
  bool canLift(const Local &Variable, Span Within) const;
  void addGroup(const Block &In, ItemRange Items, unsigned Fewest,
                std::vector<Group> &Out);
  void planBlock(const Block &In, unsigned Tokens, std::vector<Group> &Out);

  PassContext &Ctx;
  const FunctionView &Function;
  const unsigned Size; ///< Of the body, in tokens.
  const std::set<const clang::Decl *> Folded;
  std::map<const Block *, Layout> Layouts;
};

} // namespace regtrim
