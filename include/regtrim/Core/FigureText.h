// Puts a kernel's figures into words, for every output: text, Markdown, the
// gate's findings and the editor.
#pragma once

#include "regtrim/Core/Comparison.h"
#include "regtrim/Core/Rule.h"

namespace regtrim {

/// "40 registers, no spills, 0 B stack, 0 B shared, occupancy 75%"
std::string describeInFull(const Figures &Kernel);
/// "40 registers, occupancy 75%", with the spills and the stack if it has any.
std::string describeBriefly(const KeyFigures &Kernel);
/// "64 registers with 44 B of spill stores, occupancy 50%", in the bytes that
/// --max-spill counts.
std::string describeWithSpills(const Figures &Kernel);
/// "40 registers, occupancy 75% assuming 256 threads, no spills"
std::string describeForEditor(const KeyFigures &Kernel);
/// "registers; 8 fewer (56 registers) would reach 56%"
std::string describeLimit(const Figures &Kernel, const BlockSize &Block);
/// For a kernel that has a HeaviestCallee.
std::string describeHeaviestCallee(const Resources &Used);
/// What keeps a kernel below full occupancy, where its registers do not.
std::string describeOtherLimit(const Occupancy &Resident);
/// Says so if \p Kernel spills because its __launch_bounds__ make room for a
/// larger block than any launch has. Otherwise it is empty.
std::string describeLooseBound(const LaunchModel &Launch,
                               const Figures &Kernel);
/// Says so if an edit raises the occupancy of a kernel whose launches have too
/// few blocks to gain from that. Otherwise it is empty.
std::string describeSmallGrid(const LaunchModel &Launch, const Figures &Before,
                              const Figures &After);
/// The spills or the stack, as \p Broken says, with no earlier figure.
std::string describeLocalMemory(Rule Broken, const KeyFigures &Kernel);

/// "64 registers, 8 B spill stores -> 48 registers"
std::string describeEdit(const Figures &Without, const Figures &With);
/// "64 -> 48 registers", and each other figure that has changed.
std::string describeChange(const Figures &Before, const Figures &After);
/// How \p New breaks a rule that compares it with \p Old.
std::string describeRegression(Rule Broken, const KeyFigures &Old,
                               const KeyFigures &New);

} // namespace regtrim
