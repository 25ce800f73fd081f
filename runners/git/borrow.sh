#!/bin/sh
# Makes the working folder a repository of its own that borrows the objects of the user's, so that
# nothing is written there: not even the files that a partial clone has yet to fetch.
#
#   check_out REPOSITORY COMMIT   a checkout of COMMIT, with its submodules
#   mirror FOLDER                 for a copy of FOLDER: git answers as it does in the original
#   print_state FOLDER            only prints a digest of all that `mirror` would take
set -eu

theirs() { GIT_NO_LAZY_FETCH=1 git -C "$from" -c core.fsmonitor= "$@"; }
their_path() { (cd "$from" && realpath -m "$(git rev-parse --git-path "$1")"); }
fail() { echo "error: $*" >&2; exit 1; }

list_refs() { theirs for-each-ref --format='%(objectname) %(refname)' "$@"; }
# Without the password in an address, which a build might put into its commands.
list_settings() {
    theirs config --get-regexp '^(core\.abbrev|remote\.origin\.url)$' | sed 's|\(https*://\)[^/@]*@|\1|'
}

# Its arguments are the refs to take; all by default.
borrow() {
    git init -q --template= --object-format="$(theirs rev-parse --show-object-format)" .
    their_path objects > .git/objects/info/alternates
    rm -f .git/shallow .git/index.lock .git/HEAD.lock .git/config.lock
    [ ! -f "$(their_path shallow)" ] || cp "$(their_path shallow)" .git/shallow
    list_refs "$@" > .git/packed-refs
    # A submodule's relative address starts from origin's.
    git config remote.origin.url "$from"
    git config remote.origin.pushurl /dev/null
    list_settings | while read -r key value; do git config "$key" "$value"; done
    partial=$(theirs config --name-only --get-regexp '^remote\..*\.promisor$' | sed 's/\.promisor$//;q')
    [ -n "$partial" ] || return 0
    git config remote.promised.url "$(theirs config "$partial.url")"
    git config remote.promised.promisor true
}

# The user's clone of the submodule at $1; nothing when there is none.
find_submodule() {
    name=$(git config -f .gitmodules --name-only --fixed-value --get-regexp '\.path$' "$1" |
        sed 's/^submodule\.//;s/\.path$//;q')
    if [ -e "$from/$1/.git" ]; then
        echo "$from/$1"
    elif [ -n "$name" ] && [ -d "$(their_path "modules/$name")" ]; then
        their_path "modules/$name"
    fi
}

check_out() (
    from=$1
    borrow refs/tags
    # Else files that were only touched would be written again, and all that uses them rebuilt.
    git update-index -q --refresh > /dev/null || true
    git -c core.hooksPath=/dev/null checkout -q --force --detach --no-recurse-submodules "$2"
    # Git can succeed without the files that it could not read.
    [ -z "$(git ls-files --deleted)" ] || fail "$from lacks files of $2"
    git -c core.quotePath=false ls-files --stage | sed -n 's/^160000 //p' | while read -r commit _ path; do
        clone=$(find_submodule "$path")
        # One that the user's own tree does without is not needed.
        [ -n "$clone" ] || [ ! -d "$from/$path" ] || continue
        [ -n "$clone" ] || fail "the submodule $path is not cloned in $from"
        GIT_NO_LAZY_FETCH=1 git -C "$clone" cat-file -e "$commit" 2> /dev/null ||
            fail "the submodule $path lacks its commit $commit; fetch it in $clone"
        (cd "$path" && check_out "$clone" "$commit" < /dev/null)
    done
)

# The copy of a subfolder is the top of its repository, so each commit must seem to hold only that
# folder. Git reads the folder's tree in place of the commit's, and the commits keep their hashes.
narrow_history() {
    theirs log --all HEAD --no-show-signature --format='%T:./ refs/replace/%T' | sort -u |
        theirs cat-file --batch-check='%(objectname) %(rest)' | grep -v ' missing$' >> .git/packed-refs
}

mirror() {
    from=$1
    theirs rev-parse -q --verify HEAD:./ > /dev/null || return 0
    borrow
    theirs rev-parse HEAD > .git/HEAD
    ! branch=$(theirs symbolic-ref -q HEAD) || git symbolic-ref HEAD "$branch"
    [ -z "$(theirs rev-parse --show-prefix)" ] || narrow_history
    git config core.trustCtime false
    theirs ls-files --stage -z | git update-index -z --index-info
    git update-index -q --unmerged --refresh > /dev/null || true
    # What only the copying changed, such as a link or a file left out, must not make it dirty.
    git ls-files --modified -z | git update-index -z --assume-unchanged --stdin || true
    theirs ls-files --modified -z | git update-index -z --no-assume-unchanged --stdin || true
}

print_state() {
    from=$1
    theirs rev-parse -q --verify HEAD:./ 2> /dev/null || return 0
    {
        theirs rev-parse HEAD --symbolic-full-name HEAD --is-shallow-repository
        list_refs
        list_settings
        theirs ls-files --stage
    } 2> /dev/null | sha1sum
}

"$@"
