# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# Files from other implementations.

[[ -n ${CUDEC_VECTORS:-} ]] || exit 4

check_vector() {
  local path format dictionary size sha256
  IFS=$'\t' read -r path format dictionary size sha256 _ <<<"$1"
  local -a flags=()
  case $format in
    parquet-empty) flags=(--format snappy-raw) ;;
    deflate | gdeflate-page | lz4-block | snappy-raw | *-hadoop) flags=(--format "$format") ;;
  esac
  [[ $dictionary == - ]] || flags+=(--dictionary "$CUDEC_VECTORS/bytes/$dictionary")
  # In small steps, but for a frame that is large by itself.
  [[ $mode == gpu ]] || flags+=(--memory $((2 * size + 65536)))
  [[ $(decode "${flags[@]}" "$CUDEC_VECTORS/bytes/$path" - | sha256sum) == "$sha256  -" ]] ||
    fail "$path"
}

export cudec mode where
export -f check_vector decode fail
# shellcheck disable=SC2016 # for the inner shell
tail -n +2 "$CUDEC_VECTORS/bytes/bytes.tsv" |
  xargs -d '\n' -n 1 -P "$(nproc)" bash -c 'set -o pipefail; check_vector "$1"' bash

folder=$CUDEC_VECTORS/ordinary
for layout in avro-deflate blosc frame-then-zeros gzip-inner-zeros gzip-trailer kafka-raw-snappy \
  lz4-java-block lz4-late-match lz4-legacy-trailer lz4-size-prefix orc-stream parquet-bare-lz4 zip \
  zlib-joined zstd-dict-12bit; do
  grep "^$layout" "$folder/manifest.tsv" >cases
  while IFS=$'\t' read -r path format dictionary _ sha256 outcome _; do
    flags=()
    [[ $format == - ]] || flags+=(--format "$format")
    [[ $dictionary == - ]] || flags+=(--dictionary "$folder/$dictionary")
    status=0
    decode --quiet "${flags[@]}" "$folder/$path" - >out || status=$?
    [[ $outcome:$status == ok:0 || $outcome:$status == warning:3 ]] || fail "$path exits with $status"
    [[ $(sha256sum <out) == "$sha256  -" ]] || fail "$path"
  done <cases
done

# Joined streams that take many steps, and are cut inside each.
for file in lz4-java-block-a.lz4:lz4-java orc-stream-a.orcstream:orc-deflate; do
  decode --force --format "${file#*:}" "$folder/${file%:*}" one
  for _ in $(seq 30); do cat "$folder/${file%:*}" >&3; cat one; done >many 3>joined
  gives many --memory "$little" --format "${file#*:}" joined
  head -c -1 joined >short
  refuses 'short: truncated; *' --memory "$little" --format "${file#*:}" short new
done
head -c -21 "$folder/lz4-java-block-a.lz4" >short
refuses 'short: truncated; *' short new
