// Names instantiations in a way that CUDA and plain C++ agree on.
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

Instantiations findInstantiations(const ParsedUnit &Parsed) {
  PrintingPolicy Policy = Parsed.Context.getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  Instantiations Found;
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::UserFiles)) {
    if (&writtenAs(*Each) == Each)
      continue;
    std::string Name;
    raw_string_ostream Out(Name);
    for (const FunctionDecl *Scope = Each; Scope;
         Scope = functionAround(*Scope)) {
      Scope->getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
      for (const ParmVarDecl *Parameter : Scope->parameters())
        Parameter->getType().getCanonicalType().print(Out << ',', Policy);
    }
    Found[locate(*Each)].insert(Digest().add(Name).hex());
  }
  return Found;
}

} // namespace regtrim
