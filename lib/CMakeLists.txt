# Modules may use only those listed before them.
regtrim_module(Support USES LLVM)

regtrim_module(Core USES Support)

regtrim_module(Toolchain USES Core)
target_include_directories(regtrimToolchain SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

regtrim_module(Analysis USES Core Clang)
target_precompile_headers(regtrimAnalysis PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h>
  <clang/AST/DynamicRecursiveASTVisitor.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h> <llvm/Support/FormatVariadic.h>)

regtrim_module(Frontend USES Toolchain Analysis)
target_precompile_headers(regtrimFrontend REUSE_FROM regtrimAnalysis)

regtrim_module(Passes USES Core Analysis)
target_precompile_headers(regtrimPasses REUSE_FROM regtrimAnalysis)

regtrim_module(Search USES Core)

regtrim_module(Output USES Core)

regtrim_module(Engine USES Frontend Passes Search)
target_precompile_headers(regtrimEngine REUSE_FROM regtrimAnalysis)
