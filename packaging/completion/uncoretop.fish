# fish completion for uncoretop. Commands come from --help, and names from `list`.

function __uncoretop_commands
    uncoretop --help | sed -n '/^uncoretop [a-z]/{N;s/^uncoretop \([a-z-]*\).*\n */\1\t/p;}'
end

# Completes the last item of a list of metrics or events.
function __uncoretop_names
    set -l head (commandline -ct | string replace -r '^(--[a-z]+=|-[me])' '' | string match -r '^.*,')
    set -l source (commandline -opc | string match -- '--demo*')
    printf '%s\n' "$head"(uncoretop list $argv $source 2>/dev/null | string replace -r ' +\S+ +' \t)
end

function __uncoretop_command
    commandline -opc | grep -m 1 -xF -e(__uncoretop_commands | cut -f 1)
end

function __uncoretop_follows
    contains -- (commandline -opc)[-1] $argv
end

function __uncoretop_takes
    not contains -- -- (commandline -opc)
    and uncoretop (__uncoretop_command) --help | string match -qr -- "^  ....--$argv[1][ \[]"
end

function __uncoretop_option
    complete -c uncoretop -n "__uncoretop_takes $argv[1]" -l $argv
end

complete -c uncoretop -f -n 'not contains -- -- (commandline -opc); and not __uncoretop_command >/dev/null' -a '(__uncoretop_commands)'
complete -c uncoretop -f -n '__uncoretop_follows --' -a '(__fish_complete_command)'
complete -c uncoretop -f -n '__uncoretop_follows blame' -a 'cycles misses remote contention faults'
complete -c uncoretop -f -n '__uncoretop_follows list' -a 'metrics events'
complete -c uncoretop -f -n '__uncoretop_follows explain metrics' -a '(__uncoretop_names metrics)'
complete -c uncoretop -f -n '__uncoretop_follows explain events' -a '(__uncoretop_names events)'

__uncoretop_option interval -s d -x -d 'Seconds, from 0.01 to 3600'
__uncoretop_option count -s n -x -d 'Stop after this many intervals'
__uncoretop_option format -s f -x -a 'text csv json folded html' -d 'Write reports instead of the screen'
__uncoretop_option summary -d 'One report for the whole run'
__uncoretop_option fail-on -x -d 'Exit with 3 on a finding or a formula'
__uncoretop_option output -s o -r -F -d 'Write to a file'
__uncoretop_option force -d 'Replace an output file that exists'
__uncoretop_option metrics -s m -x -a '(__uncoretop_names metrics)' -d 'Only these metrics'
__uncoretop_option event -s e -x -a '(__uncoretop_names events)' -d 'Count these events'
__uncoretop_option per -x -a 'system socket node core cpu cha imc upi stack port device all' -d 'The finest places to report'
__uncoretop_option cpu -s C -x -d 'Core counters on these CPUs only'
__uncoretop_option socket -s S -x -d 'These sockets only'
__uncoretop_option pid -s p -x -a '(__fish_complete_pids)' -d 'Core counters for these processes only'
__uncoretop_option cgroup -s G -x -d 'Core counters for this cgroup only'
__uncoretop_option view -s v -x -a 'overview cha memory io topdown cores procs links events' -d 'The first screen'
__uncoretop_option demo -f -a 'snb ivb hsx bdx skx clx icx spr emr gnr srf max cxl gpu' -d 'A simulated server'
__uncoretop_option events-dir -r -F -d "A checkout of Intel's perfmon repository"
__uncoretop_option theme -x -a 'dark light colorblind mono' -d 'The colours'
__uncoretop_option ascii -d 'Draw with ASCII only'
__uncoretop_option no-color -d 'Draw without colour'
__uncoretop_option listen -x -d 'The address and port to serve on'
__uncoretop_option keep -x -d 'How much history to keep'
__uncoretop_option max-size -x -d 'How much space the history may take'
__uncoretop_option command-lines -d "Record processes' arguments too"
__uncoretop_option from -x -d 'Replay from this time'
__uncoretop_option to -x -d 'Replay up to this time'
__uncoretop_option mbm-groups -d 'Give each core a resctrl group'
__uncoretop_option size -x -d 'How much memory to use'
__uncoretop_option sparse -d 'Measure only what --solve needs'
__uncoretop_option solve -r -F -d 'Infer the hash from a map'
__uncoretop_option hash -r -F -d 'Predict from these tables'
complete -c uncoretop -l help -s h -d 'Print the options'
complete -c uncoretop -l version -s V -d 'Print the version'
