// What is known of a document, as the protocol's answers.
#pragma once

#include "Client.h"
#include "Documents.h"

namespace regtrim {

constexpr llvm::StringLiteral SearchCommand = "regtrim.search";
constexpr llvm::StringLiteral RefactorCommand = "regtrim.refactor";
constexpr llvm::StringLiteral PreviewCommand = "regtrim.preview";
constexpr llvm::StringLiteral ApplyCommand = "regtrim.apply";

/// To work on the function at \p Line, which counts from 1.
llvm::json::Value commandAtLine(llvm::StringRef Title, llvm::StringRef Command,
                                const Document &File, unsigned Line);
llvm::json::Value commandOnOffer(llvm::StringRef Title, llvm::StringRef Command,
                                 int64_t Number);

llvm::json::Value lensesOf(const Document &File);
llvm::json::Value hintsOf(const Document &File, llvm::lsp::Range Shown);
llvm::json::Value hoverOf(const Document &File, llvm::lsp::Position Where,
                          const Client::Abilities &Can);
void publishDiagnostics(Client &Editor, const Document &File);

} // namespace regtrim
