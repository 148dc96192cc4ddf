// Lists the errors that do no harm, and avoids one that does.
#include "NvccDialect.h"

#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"

using namespace clang;

namespace regtrim {

bool leavesAstIntact(const Diagnostic &Error) {
  switch (Error.getID()) {
  // Both compilers ignore the qualifier in `float4 __restrict__ *p`, and the
  // first one in a local `__device__ __shared__` variable.
  case diag::err_typecheck_invalid_restrict_not_pointer:
  case diag::err_cuda_nonstatic_constdev:
  // An asm statement with `%laneid` for `%%laneid` keeps its text and operands.
  case diag::err_asm_invalid_escape:
  case diag::err_asm_invalid_operand_number:
  // The statement after such a pragma stays.
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_pragma_loop_compatibility:
  // A jump past an initialiser is checked once the function is complete.
  case diag::err_switch_into_protected_scope:
    return true;
  default:
    return false;
  }
}

bool isUnmarkedDefinition(const Diagnostic &Error) {
  auto IsTarget = [&](unsigned Argument, CUDAFunctionTarget Target) {
    return Error.getRawArg(Argument) == static_cast<uint64_t>(Target);
  };
  return Error.getID() == diag::err_cuda_ovl_target &&
         IsTarget(0, CUDAFunctionTarget::Host) &&
         IsTarget(2, CUDAFunctionTarget::HostDevice);
}

/// It does what `#pragma clang force_cuda_host_device` does. Inserting that
/// would shift the offsets in the file.
void markForBothSides(CompilerInstance &Compiler,
                      std::set<SourceLocation> Names) {
  enum class Stage : char { Outside, Forcing, Ending };
  Compiler.getPreprocessor().setTokenWatcher(
      [&Compiler, Names = std::move(Names),
       Now = Stage::Outside](const Token &Next) mutable {
        // The parser acts on a declarator only once it has seen what follows.
        if (Now == Stage::Ending) {
          Compiler.getSema().CUDA().PopForceHostDevice();
          Now = Stage::Outside;
        }
        if (Now == Stage::Forcing && Next.isOneOf(tok::semi, tok::r_brace))
          Now = Stage::Ending;
        if (Now == Stage::Outside && Names.contains(Next.getLocation())) {
          Compiler.getSema().CUDA().PushForceHostDevice();
          Now = Stage::Forcing;
        }
      });
}

} // namespace regtrim
