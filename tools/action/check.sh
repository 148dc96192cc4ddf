#!/usr/bin/env bash
# The one step of action.yml.
set -euo pipefail

program=${REGTRIM_PROGRAM:-$(type -P regtrim || echo "$(dirname "$0")/../scripts/run")}
results=$(mktemp -d "$RUNNER_TEMP/regtrim-XXXXXX")
arguments=(check --format github)
for format in sarif markdown patch; do
  arguments+=("--output=$format=$results/regtrim.$format")
  echo "$format=$results/regtrim.$format" >>"$GITHUB_OUTPUT"
done

[[ -z ${REGTRIM_BUILD_DIRECTORY:-} ]] || arguments+=("--build-dir=$REGTRIM_BUILD_DIRECTORY")
[[ -z ${REGTRIM_BASELINE:-} ]] || arguments+=("--baseline=$REGTRIM_BASELINE")
[[ -z ${REGTRIM_BASE:-} ]] || arguments+=("--base=$REGTRIM_BASE")
case ${REGTRIM_SUGGEST:-true} in
true) arguments+=(--suggest) ;;
false) ;;
*)
  echo "::error::the input 'suggest' takes true or false"
  exit 2
  ;;
esac
while IFS= read -r line; do
  line=${line%$'\r'}
  [[ -z $line ]] || arguments+=("$line")
done <<<"${REGTRIM_ARGUMENTS:-}"

code=0
"$program" "${arguments[@]}" || code=$?
# Without its outputs, the status is that of a failed build or of --help.
if [[ -s $results/regtrim.markdown ]]; then
  cat "$results/regtrim.markdown" >>"$GITHUB_STEP_SUMMARY"
else
  code=2
fi
case $code in
0) status=passed ;;
1) status=failed ;;
*) status=undecided ;;
esac
echo "status=$status" >>"$GITHUB_OUTPUT"
exit "$code"
