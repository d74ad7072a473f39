#compdef tensorloupe

_tensorloupe() {
  local line
  local -a described unfinished
  for line in ${(f)"$(tensorloupe complete --words "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
    if [[ $line == *$'\t'* ]]; then
      described+=("${${line%%$'\t'*}//:/\\:}:${line#*$'\t'}")
    else
      unfinished+=("$line") # a name or a folder, which may go on
    fi
  done
  if (( $#described + $#unfinished == 0 )); then
    compset -P '--*='
    _files
    return
  fi
  _describe 'tensorloupe' described
  compadd -S '' -a unfinished
  (( compstate[nmatches] > 0 ))
}

# Either zsh has found this file at a Tab, or it is being read from .zshrc.
if [[ $funcstack[1] == _tensorloupe ]]; then
  _tensorloupe "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _tensorloupe tensorloupe
fi
