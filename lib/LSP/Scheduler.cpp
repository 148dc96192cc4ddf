// Measures each document after a pause in typing, and searches on request.
#include "Scheduler.h"

#include "Views.h"
#include "Wording.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

using Kind = Job::Kind;
using State = FunctionJob::State;

/// Files change on disk without the editor saying so.
static constexpr std::chrono::seconds DiskCheckInterval(2);
/// An edit to a file that more units read is measured only on request.
static constexpr size_t MostUnitsUnasked = 4;

/// One worker runs for each queue, so that lenses wait for nothing else.
static int queueOf(Kind Is) {
  return Is == Kind::MeasureFile ? 0 : Is < Kind::Refactor ? 1 : 2;
}

static bool isForFunction(Kind Is) { return Is >= Kind::Refactor; }

Scheduler::~Scheduler() {
  for (const Task &Each : Tasks)
    Each.Worker->stop();
  for (const Task &Each : Tasks)
    while (!Each.Worker->hasEnded())
      Each.Worker->receive();
}

void Scheduler::stopIf(function_ref<bool(const Task &)> IsUseless) {
  for (Task &Each : Tasks)
    if (!Each.IsOver && IsUseless(Each)) {
      Each.IsOver = true;
      Each.Worker->stop();
      Editor.endProgress(Each.Token);
    }
}

void Scheduler::invalidate(Document &File, bool Waits) {
  stopIf([&](const Task &Each) { return Each.Uri == File.Uri; });
  const bool WasCurrent = std::exchange(File.IsCurrent, false);
  File.Live = {};
  File.FunctionJobs.clear();
  File.Cursor.reset();
  File.Path = File.Spelled.empty() ? "" : realPath(File.Spelled);
  File.Due = Kind::MeasureFile;
  File.NotBefore = Clock::now() +
                   std::chrono::milliseconds(Waits ? How.DelayMilliseconds : 0);
  if (!File.hasDeviceCode() || File.Path.empty()) {
    File.Due.reset();
    const bool HadDiagnostics =
        !std::exchange(File.Figures, {}).Diagnostics.empty();
    if (File.hasDeviceCode() && !File.Spelled.empty())
      File.Figures.Diagnostics = {describeFailure("save the file once", "")};
    if (HadDiagnostics || !File.Figures.Diagnostics.empty())
      publishDiagnostics(Editor, File);
  }
  if (WasCurrent) {
    Editor.refreshLenses();
    Editor.refreshHints();
  }
}

/// Any file may launch a kernel, or name it, and so make an edit illegal.
void Scheduler::dropOffers() {
  stopIf([](const Task &Each) { return isForFunction(Each.Is); });
  bool HadAny = false;
  for (Document &Each : make_second_range(Files.Open)) {
    HadAny |= !Each.FunctionJobs.empty();
    Each.FunctionJobs.clear();
    Each.Cursor.reset();
  }
  if (HadAny)
    Editor.refreshLenses();
}

void Scheduler::checkDisk() {
  NextDiskCheck = Clock::now() + DiskCheckInterval;
  for (Document &Each : make_second_range(Files.Open))
    if (!Each.awaitsLenses() && !Each.Figures.Inputs.empty() &&
        (!Files.areUnchanged(Each.Figures.Inputs, Each) ||
         Each.SettingsStamp != stampOfSettings(Each.Path, How.Common.Database)))
      invalidate(Each, /*Waits=*/true);
}

void Scheduler::opened(Document &File) {
  invalidate(File, /*Waits=*/false);
  if (expectedToOptional(readFile(File.Path)) != File.Text)
    dropOffers();
  checkDisk();
}

void Scheduler::changed(Document &File) {
  invalidate(File, /*Waits=*/true);
  dropOffers();
  checkDisk();
}

void Scheduler::saved(Document &File) {
  // A worker gives up on files that change under it.
  stopIf([&](const Task &Each) {
    if (isForFunction(Each.Is))
      Files.find(Each.Uri)->FunctionJobs[{Each.Function, Each.Is}] = {
          State::Requested};
    return Each.Is > Kind::MeasureProject;
  });
  // It may launch another file's kernels, or be the header that one lacked.
  for (Document &Each : make_second_range(Files.Open))
    if (Each.Path.empty() || Each.Figures.HasFailed ||
        (&Each != &File &&
         !Files.areUnchanged(Each.Figures.ProjectInputs, Each)))
      invalidate(Each, /*Waits=*/false);
}

void Scheduler::closed(const std::string &Uri, bool WasSaved) {
  stopIf([&](const Task &Each) { return Each.Uri == Uri; });
  if (!WasSaved)
    dropOffers();
  checkDisk();
}

bool Scheduler::confirm(Document &File) {
  checkDisk();
  if (File.IsCurrent && !Files.areUnchanged(File.Figures.ProjectInputs, File))
    invalidate(File, /*Waits=*/false);
  return File.IsCurrent;
}

void Scheduler::resume(Document &File) {
  if (!File.Due && (!File.IsCurrent || !File.Figures.IsWhole))
    invalidate(File, /*Waits=*/false);
}

void Scheduler::cancel(StringRef ProgressToken) {
  stopIf([&](const Task &Each) {
    if (Each.Token != ProgressToken)
      return false;
    Document &File = *Files.find(Each.Uri);
    if (isForFunction(Each.Is))
      File.FunctionJobs[{Each.Function, Each.Is}].Is = State::Cancelled;
    else
      File.Due.reset();
    // Or the check of the disk would start it again.
    if (Each.Is == Kind::MeasureFile)
      File.Figures.Inputs.clear();
    File.Cursor.reset();
    return true;
  });
}

void Scheduler::cancel(Document &File, const FunctionId &Function, Kind Is) {
  stopIf([&](const Task &Each) {
    return Each.Uri == File.Uri && Each.Function == Function && Each.Is == Is;
  });
  if (State &Now = File.FunctionJobs[{Function, Is}].Is; Now != State::Done)
    Now = State::Cancelled;
}

const Scheduler::Task *Scheduler::running(Kind Like) const {
  for (const Task &Each : Tasks)
    if (!Each.IsOver && queueOf(Each.Is) == queueOf(Like))
      return &Each;
  return nullptr;
}

void Scheduler::start(Document &File, Kind Is, const FunctionInFile *Function) {
  Job Work = {Is, File.Path, Files.openTexts(File), PrecompiledDirectory,
              File.Figures.MainFiles};
  for (const Document &Each : make_second_range(Files.Open))
    if (Each.Path.ends_with(".cu") && !File.Path.ends_with(".cu"))
      Work.Includers.push_back(Each.Path);
  Work.Functions = Function ? std::vector{*Function} : File.Figures.Functions;
  if (Is == Kind::MeasureFile)
    File.SettingsStamp = stampOfSettings(File.Path, How.Common.Database);

  constexpr const char *Verbs[] = {"Measuring ", "Reading the project of ",
                                   "Tracing the registers of ", "Refactoring ",
                                   "Searching for fewer registers in "};
  Task Next = {Is, File.Uri, Function ? Function->Id : ""};
  if (Error Failed =
          WorkerProcess::start(How.WorkerCommand, Work).moveInto(Next.Worker))
    return take(Next, {.Failure = toString(std::move(Failed)), .IsLast = true});
  Next.Token = Editor.beginProgress(
      Twine(Verbs[static_cast<size_t>(Is)]) +
      (Function ? StringRef(Function->Name) : sys::path::filename(File.Path)));
  Tasks.push_back(std::move(Next));
}

void Scheduler::startMeasuring(Document &File) {
  const bool IsBusy = any_of(Tasks, [&](const Task &Each) {
    return !Each.IsOver && Each.Uri == File.Uri && !isForFunction(Each.Is);
  });
  if (File.Due && !IsBusy && !running(*File.Due))
    start(File, *File.Due, nullptr);
}

void Scheduler::startFunctionJob() {
  struct Choice {
    Document *File;
    const FunctionInFile *Function;
    Kind Is;
  };
  std::optional<Choice> Requested, Unasked;
  for (Document &File : make_second_range(Files.Open)) {
    if (!File.IsCurrent || File.awaitsProject() || !File.Figures.IsWhole)
      continue;
    for (const FunctionInFile &Each : File.Figures.Functions)
      for (const Kind Is : {Kind::Refactor, Kind::Search})
        if (const auto Found = File.FunctionJobs.find({Each.Id, Is});
            Found != File.FunctionJobs.end() &&
            Found->second.Is == State::Requested)
          Requested = {&File, &Each, Is};
    const FunctionInFile *AtCursor =
        File.Cursor ? File.functionAt(*File.Cursor) : nullptr;
    if (!AtCursor || !How.SearchesAtCursor ||
        File.Figures.MainFiles.size() > MostUnitsUnasked)
      continue;
    for (const Kind Is : {Kind::Search, Kind::Refactor})
      if ((Is == Kind::Refactor || AtCursor->IsKernel) &&
          File.FunctionJobs[{AtCursor->Id, Is}].Is == State::Unasked)
        Unasked = {&File, AtCursor, Is};
  }
  // What the user waits for takes the place of what nobody asked for.
  if (Requested)
    stopIf([&](const Task &Each) {
      if (!isForFunction(Each.Is))
        return false;
      FunctionJob &Other =
          Files.find(Each.Uri)->FunctionJobs[{Each.Function, Each.Is}];
      if (Other.IsAwaited)
        return false;
      Other = {};
      return true;
    });
  const std::optional<Choice> &Next = Requested ? Requested : Unasked;
  if (!Next || running(Next->Is) || !confirm(*Next->File))
    return;
  FunctionJob &Started =
      Next->File->FunctionJobs[{Next->Function->Id, Next->Is}];
  Started = {.Is = State::Running, .IsAwaited = Requested.has_value()};
  start(*Next->File, Next->Is, Next->Function);
}

Clock::time_point Scheduler::advance() {
  if (NextDiskCheck <= Clock::now())
    checkDisk();
  std::vector<Document *> Latest;
  for (Document &Each : make_second_range(Files.Open))
    Latest.push_back(&Each);
  sort(Latest, [](const Document *One, const Document *Other) {
    return One->Touched > Other->Touched;
  });
  startFunctionJob();
  Clock::time_point Wake = NextDiskCheck;
  for (Document *Each : Latest) {
    if (Each->Due && Each->NotBefore > Clock::now())
      Wake = std::min(Wake, Each->NotBefore);
    else
      startMeasuring(*Each);
  }
  return Wake;
}

std::vector<int> Scheduler::descriptors() const {
  std::vector<int> All;
  for (const Task &Each : Tasks)
    All.push_back(Each.Worker->Output);
  return All;
}

void Scheduler::receive(int Descriptor) {
  const auto From = find_if(Tasks, [&](const Task &Each) {
    return Each.Worker->Output == Descriptor;
  });
  for (Update &Next : From->Worker->receive())
    if (!From->IsOver)
      take(*From, std::move(Next));
  if (From->Worker->hasEnded())
    Tasks.erase(From);
}

void Scheduler::takeFigures(Document &File, FileFigures Figures) {
  // A header may have changed before it was known to be one of the file's.
  if (!Files.areUnchanged(Figures.Inputs, File))
    return invalidate(File, /*Waits=*/true);
  if (Figures.HasFailed) {
    // The lenses stay, so that the text does not jump while the user types.
    for (const std::string &Path : make_first_range(File.Figures.Inputs))
      Figures.Inputs.try_emplace(Path, Files.hashOf(Path, File));
    Figures.Inputs.try_emplace(File.Path, Files.hashOf(File.Path, File));
    Figures.Lenses = std::move(File.Figures.Lenses);
    Figures.MainFiles = std::move(File.Figures.MainFiles);
    Figures.Functions.clear();
  }
  File.IsCurrent = !Figures.HasFailed;
  File.Due.reset();
  if (File.IsCurrent && !Figures.IsWhole)
    File.Due = Kind::MeasureProject;
  else if (File.IsCurrent &&
           (!Figures.Functions.empty() || !Figures.Lenses.empty()))
    File.Due = Kind::Explain;
  File.Figures = std::move(Figures);
  publishDiagnostics(Editor, File);
  Editor.refreshLenses();
}

void Scheduler::takeFailure(Document &File, const Task &From,
                            const std::string &Why) {
  Editor.log(Why);
  if (isForFunction(From.Is))
    File.FunctionJobs[{From.Function, From.Is}].Offers[++OfferCount] = {
        .Title = From.Is == Kind::Search ? "Use fewer registers" : "Refactor",
        .Refusal = Why};
  else if (From.Is == Kind::Explain)
    for (const LineText &Each : File.Figures.Hovers)
      File.Live.Hovers.push_back(
          {Each.Line, Each.Text + "\n" + codeBlock("no live ranges: " + Why)});
  else
    takeFigures(File, {.Diagnostics = {describeFailure(Why, File.Path)},
                       .HasFailed = true});
}

void Scheduler::take(Task &From, Update Next) {
  Document &File = *Files.find(From.Uri);
  if (!Next.Activity.empty())
    Editor.reportProgress(From.Token, Next.Activity);
  if (Next.Figures)
    takeFigures(File, std::move(*Next.Figures));
  if (Next.Live)
    File.Live = std::move(*Next.Live);
  if (Next.Patch)
    File.FunctionJobs[{From.Function, From.Is}].Offers[++OfferCount] =
        std::move(*Next.Patch);
  if (!Next.Failure.empty())
    takeFailure(File, From, Next.Failure);
  if (!Next.IsLast || From.IsOver)
    return;
  From.IsOver = true;
  Editor.endProgress(From.Token);
  if (From.Is == Kind::Explain) {
    File.Due.reset();
    Editor.refreshHints();
  } else if (isForFunction(From.Is)) {
    File.FunctionJobs[{From.Function, From.Is}].Is = State::Done;
    Editor.refreshLenses();
  }
}

} // namespace regtrim
