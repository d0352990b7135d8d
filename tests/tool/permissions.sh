# shellcheck shell=bash disable=SC2034,SC2154 # run-tests has the variables
# Who may read an output.

umask 022
zstd -qc words >packed

# has FILE FORMAT EXPECTED: as `stat` gives it.
has() { [[ $(stat -c "$2" "$1") == "$3" ]] || fail "$1 has $(stat -c "$2" "$1"), and not $3"; }

# from MODE [OLD_MODE]: decodes an input of that mode to `out`.
from() {
  chmod "$1" packed
  rm -f out
  [[ -z ${2:-} ]] || { touch out && chmod "$2" out; }
  decode --force packed out
}

touch -d '2001-02-03 04:05:06.7' packed
for permissions in 600 640 444 775; do
  from $permissions
  has out '%a %y' "$permissions $(stat -c %y packed)"
done
from 6755
has out %a 755
from 755 6777
has out %a 755
from 644 600
has out %a 600
from 600 666
has out %a 600

chmod 600 words packed
bare words
has words.zst %a 600
decode - redirected <packed
has redirected %a 600
decode <(cat packed) piped
has piped %a 644
chmod 4640 piped
decode --force <(cat packed) piped
has piped %a 640

# Until it is whole, an output is its owner's alone.
{
  head -c 100 packed
  for _ in $(seq 300); do compgen -G '.cudec-*' >/dev/null || sleep 0.1; done
  stat -c %a .cudec-* >seen
  tail -c +101 packed
} | decode - slow
[[ $(cat seen) == 600 ]] || fail "a part file has $(cat seen)"
has slow %a 644

# Groups take root to set up. Nothing that follows needs a GPU.
[[ $EUID == 0 && $mode == host ]] || exit 0
chgrp 4242 packed
from 640
has out %a:%g 640:4242

# The old output's group could read it, but not the input's.
chgrp 4243 out
decode --force packed out
has out %a 600

# A user outside the input's group cannot give the output that group.
cp "$cudec" program
chmod 777 .
chown 4244 packed
for pair in 664:604 640:600 606:600; do
  chmod "${pair%:*}" packed
  rm -f out
  setpriv --reuid 4244 --regid 4244 --clear-groups ./program decode --host packed out
  has out %a:%g "${pair#*:}:4244"
done
