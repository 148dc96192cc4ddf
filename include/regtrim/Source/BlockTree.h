// The body of a function as blocks of statements that can be edited as text.
#pragma once

#include "regtrim/Source/FunctionText.h"
#include "clang/AST/Stmt.h"

#include <deque>

namespace regtrim {

struct Block;

/// The smallest piece of a block that can be moved or wrapped as text: usually
/// one statement with its pragma; several where a macro or an #if joins them.
struct Item : Span {
  llvm::SmallVector<const clang::Stmt *, 1> Statements;
  std::vector<const Block *> Blocks; ///< Directly inside it.
  unsigned Tokens = 0;
  /// Other builds may have other statements here.
  bool Opaque = false;
  /// A blank line or a comment comes before it.
  bool OpensParagraph = false;
  /// It holds a label, or a case of a switch that is outside it.
  bool Labelled = false;
  /// It may return, or break or continue a statement outside it.
  bool Jumps = false;
  /// It has a lambda that is edited by itself, whose lines must stay as they
  /// are.
  bool HoldsLambda = false;

  /// The statement, if there is just one and all builds have it.
  template <typename Kind = clang::Stmt> const Kind *only() const {
    return Statements.size() == 1 && !Opaque
               ? llvm::dyn_cast<Kind>(Statements.front())
               : nullptr;
  }
};

/// \p Statement with the comments on the lines directly above it.
Item withHeading(Item Statement, const SourceText &Source);

/// A compound statement whose braces are written in the file.
struct Block : Span {
  const clang::CompoundStmt *Braces = nullptr;
  std::vector<Item> Items;
  const Block *Parent = nullptr;
  /// A loop lies between the parent and this block.
  bool Repeats = false;
  /// Control can enter it in the middle, past any initialiser.
  bool HasLabels = false;

  /// The index of the item that holds \p Offset, or else follows it.
  size_t indexAt(unsigned Offset) const;
  const Item &itemAt(unsigned Offset) const { return Items[indexAt(Offset)]; }
  /// From the start of item \p First to the end of item \p Last.
  Span spanOf(size_t First, size_t Last) const {
    assert(First <= Last && Last < Items.size() && "these are its items");
    return {Items[First].Begin, Items[Last].End};
  }
};

/// A function's body as blocks of items.
class BlockTree {
public:
  BlockTree(const clang::FunctionDecl &Function, const FunctionText &Text);
  BlockTree(const BlockTree &) = delete;

  const Block &root() const { return Blocks.front(); }
  /// Each block before those inside it.
  const std::deque<Block> &blocks() const { return Blocks; }
  const Block &innermostAround(Span Part) const;
  /// Where control flow stops following the nesting: a goto, or a case label
  /// inside a nested statement.
  std::optional<unsigned> unstructuredAt() const { return Unstructured; }
  /// Refuses new declarations if there is such a place.
  Legality checkStructured() const;

private:
  const Block &addBlock(const clang::CompoundStmt &Braces, const Block *Parent,
                        bool Repeats);
  void cutIntoItems(Block &Into) const;
  struct Nesting;
  void describe(const clang::Stmt &Node, const Block &Scope, Item &Into,
                Nesting Inside);

  const FunctionText &Text;
  std::deque<Block> Blocks;
  std::optional<unsigned> Unstructured;
};

} // namespace regtrim
