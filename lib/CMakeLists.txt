# Modules may use only those listed before them.
regtrim_module(Support USES LLVM SOURCES
  Support/Cache.cpp Support/Diff.cpp Support/Files.cpp Support/Parallel.cpp
  Support/Process.cpp)

regtrim_module(Core USES Support SOURCES
  Core/Draft.cpp Core/Figures.cpp Core/ProjectIndex.cpp Core/Report.cpp)

regtrim_module(Toolchain USES Core SOURCES
  Toolchain/Compile.cpp Toolchain/Cubin.cpp Toolchain/Nvcc.cpp
  Toolchain/NvccFlags.cpp Toolchain/Occupancy.cpp Toolchain/ResourceLog.cpp
  Toolchain/ShadowTree.cpp Toolchain/Symbol.cpp Toolchain/Unit.cpp)
target_include_directories(regtrimToolchain SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

regtrim_module(Analysis USES Core Clang SOURCES
  Analysis/Annotation.cpp Analysis/CallGraph.cpp Analysis/Declaration.cpp Analysis/FunctionText.cpp
  Analysis/FunctionView.cpp Analysis/IndexExpansion.cpp Analysis/Lifetimes.cpp
  Analysis/Locals.cpp Analysis/Operands.cpp Analysis/Outline.cpp
  Analysis/Polynomial.cpp Analysis/SourceText.cpp Analysis/Spelling.cpp
  Analysis/UnitText.cpp Analysis/Uses.cpp)
target_precompile_headers(regtrimAnalysis PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h>
  <clang/AST/DynamicRecursiveASTVisitor.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h> <llvm/Support/FormatVariadic.h>)

regtrim_module(Frontend USES Toolchain Analysis SOURCES
  Frontend/ClangCommand.cpp Frontend/Functions.cpp Frontend/Indexer.cpp
  Frontend/Launches.cpp Frontend/Parser.cpp Frontend/UnitSummary.cpp)
target_precompile_headers(regtrimFrontend REUSE_FROM regtrimAnalysis)

regtrim_module(Passes USES Core Analysis SOURCES
  Passes/Bounds.cpp Passes/Chunks.cpp Passes/CollapseIndex.cpp Passes/Const.cpp
  Passes/ConstantHazards.cpp Passes/EditBuilder.cpp Passes/Hoist.cpp Passes/HoistConstants.cpp
  Passes/IndexSites.cpp Passes/Passes.cpp Passes/Scope.cpp Passes/Shared.cpp
  Passes/SharedValues.cpp Passes/Site.cpp Passes/Split.cpp
  Passes/SplitGroups.cpp Passes/Unsplit.cpp)
target_precompile_headers(regtrimPasses REUSE_FROM regtrimAnalysis)

regtrim_module(Search USES Core SOURCES
  Search/Bench.cpp Search/Force.cpp Search/Judge.cpp Search/KernelSearch.cpp
  Search/RecipeBook.cpp Search/Search.cpp)

regtrim_module(Output USES Core SOURCES
  Output/Json.cpp Output/Patch.cpp Output/Text.cpp)

regtrim_module(Engine USES Frontend Passes Search SOURCES
  Engine/Apply.cpp Engine/Facts.cpp Engine/Fix.cpp Engine/FixReport.cpp
  Engine/LoadProject.cpp Engine/Measure.cpp
  Engine/Project.cpp Engine/Propose.cpp)
target_precompile_headers(regtrimEngine REUSE_FROM regtrimAnalysis)
