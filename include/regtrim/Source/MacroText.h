// A #define, taken apart.
#pragma once

#include "regtrim/Source/UnitText.h"

namespace regtrim {

struct MacroText {
  /// Null unless the line is a #define.
  const RawToken *Name = nullptr;
  bool IsFunctionLike = false;
  NameSet Parameters;
  llvm::ArrayRef<RawToken> Body;

  explicit MacroText(const RawToken &Line) {
    llvm::ArrayRef<RawToken> Rest = Line.Parts;
    if (Rest.size() < 2 || Rest.consume_front().Text != "define")
      return;
    Name = &Rest.consume_front();
    IsFunctionLike = !Rest.empty() && Rest.front().Text == "(" &&
                     Rest.front().Begin == Name->End;
    while (IsFunctionLike && !Rest.empty() && Rest.consume_front().Text != ")")
      if (!Rest.empty() && Rest.front().isWord())
        Parameters.insert(Rest.front().Text);
    Body = Rest;
  }
};

} // namespace regtrim
