/** Each asks the installed command at every Tab, so a saved script stays right after an upgrade. */
export const SCRIPTS = {
  bash: `_stilltrue() {
  COMPREPLY=($(stilltrue __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _stilltrue stilltrue`,

  zsh: `_stilltrue() {
  local -a found
  found=(\${(f)"$(stilltrue __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null | tr '\\t' :)"})
  _describe stilltrue found || _files
}
compdef _stilltrue stilltrue`,

  fish: `function __stilltrue
  set -l current (commandline -ct)
  set -l found (stilltrue __complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
  string join \\n -- $found; test -n "$found"; or __fish_complete_path "$current"
end
complete -c stilltrue -f -a '(__stilltrue)'`,
};
