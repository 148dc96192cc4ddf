// YAML as a tree of plain values.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace regtrim {

/// A YAML value that knows its line, and can be read in any order. llvm::yaml's
/// nodes can be read only once, and its traits give no line for a value.
struct YamlTree {
  enum class Kind : char { Nothing, Scalar, List, Map } Is = Kind::Nothing;
  unsigned Line = 1; ///< Of the key, if there is one.
  std::string Key;   ///< If it is in a map, where it is unique.
  std::string Text;  ///< Of a scalar.
  std::vector<YamlTree> Items;
};

/// An error is "NAME:LINE: what".
llvm::Expected<YamlTree> parseYaml(llvm::StringRef Text, llvm::StringRef Name);

} // namespace regtrim
