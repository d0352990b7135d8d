# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# The habits of zstd.

verb=bare
cp words other

bare plain other
zstd -qdc plain.zst other.zst | cmp - <(cat plain other)
refuses 'plain.zst: exists already; pass --force*' plain
bare -kf plain
refuses 'plain: exists already; *' -d plain.zst
rm other
bare -dk other.zst
cmp other words
[[ -e other.zst && -e plain ]] || fail 'an input is gone'

# Pipes.
bare <words | bare -d | cmp - other
bare -c plain words | zstd -qd | cmp - <(cat plain words)
bare -dc plain.zst other.zst | cmp - <(cat plain words)
mkdir unpacked
tar -I "$cudec $where" -cf both.tzst plain words
tar -I "$cudec $where" -xf both.tzst -C unpacked
cmp unpacked/plain plain
bare -d both.tzst
[[ $(tar -tf both.tar) == $'plain\nwords' ]] || fail 'a .tzst gives no .tar'
[[ $(script -qec "'$cudec' $where <words" /dev/null || true) == *'is a terminal'* ]] ||
  fail 'it writes a frame to a terminal'

# Suffixes.
bare words -o named.lz4
lz4 -qdc named.lz4 | cmp - words
bare --format=lz4 words
cmp words.lz4 named.lz4
bare words -o no-suffix
zstd -qdc <no-suffix | cmp - words
bare --format snappy-raw plain
gzip -nc words | tail -c +11 | head -c -8 >bare.deflate
gzip -c words >misnamed.zst
printf '\0\0\0\2\0\0\0\4\2\4ok' >hadoop.snappy
printf '\0\0\0\2\0\0\0\3\40ok' >hadoop.lz4
bare -dc plain.snappy bare.deflate misnamed.zst hadoop.{snappy,lz4} |
  cmp - <(cat plain words words && printf okok)
head -c 4096 /dev/zero >zeroed.lz4
refuses 'zeroed.lz4: has no magic number*' -d zeroed.lz4
refuses 'words.zip: its suffix means zip, which cudec only decodes; *' words -o words.zip
refuses 'no-suffix: has no suffix that cudec knows; *-o*' -d no-suffix
refuses 'words: lz4-block has no suffix; *' --format lz4-block words

# Testing, and going on after a failure.
[[ $(bare -t plain.zst) == "plain.zst: ok, $(wc -c <plain) bytes" ]] || fail '-t says nothing'
[[ -z $(bare -tq plain.zst 2>&1) ]] || fail '-q says something'
cp words test
if bare missing test 2>/dev/null; then fail 'a missing file passes'; fi
zstd -qdc test.zst | cmp - words

refuses '-o takes one FILE; *' plain words -o new
refuses '*excludes*' -c plain -o new
refuses '--format: cudec only decodes lz4-parquet; *' --format lz4-parquet plain
refuses '--format: lz4-block cannot be joined*' -c --format lz4-block plain words
refuses '--format: zlib cannot be joined*' -c --format zlib plain words
refuses 'plain: gzip takes no dictionary; *' --format gzip -D words plain
refuses 'unpacked: Is a directory; *tar' unpacked
