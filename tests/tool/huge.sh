# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# One frame and one member of over 2 GiB, as zstd and gzip write them, in a quarter of that.

[[ -n ${CUDEC_VECTORS:-} ]] || exit 4

folder=$CUDEC_VECTORS/ordinary
grep over-2gib "$folder/manifest.tsv" >cases
(($(wc -l <cases) == 2)) || fail "the manifest lacks the files over 2 GiB"
while IFS=$'\t' read -r path _ _ size _; do
  xz -dcf "$folder/$path" >packed
  # The decoder holds each to its checksum. On the host, the limit is of the whole process.
  message=$(
    [[ $mode == gpu ]] || ulimit -d $((512 << 10))
    check --memory 512MiB packed
  )
  [[ $message == "packed: ok, $size bytes" ]] || fail "$path gives: $message"
done <cases
