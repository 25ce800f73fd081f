## Starts a build from another, whose folder is named $1 where its own is named $2.
# shellcheck shell=sh
## [program]
cp "../$1/program" .
## [project]
cp -a "../$1/tree" "../$1/program" .
find tree -type l -lname "*/$1/*" -exec sh -c 'ln -sfn "$(readlink "$2" | sed "s/$0/$1/")" "$2"' "$1" "$2" {} ';'
grep -rlFZ "$1" tree | xargs -0r sed -i "s/$1/$2/g"
