//! Programs that show files, filter text or report on the system.

use super::prelude::*;

/// A program that shows something and changes no file. Each of its operands is judged by itself.
const fn viewer(names: &'static str, flags: &'static str) -> Program {
    program(names).syntax(Syntax::gnu(flags).one_reading()).roles(&[ReadOnly, Viewer])
}

/// A viewer that prints the files that it is given.
const fn printer(names: &'static str, flags: &'static str) -> Program {
    viewer(names, flags).roles(&[Prints, Opens])
}

const OUTPUT_FLAG: &[Subcommand] = &[Subcommand::writes("").with(&["-o"])];
const IN_PLACE_FLAG: &[Subcommand] = &[Subcommand::writes("").with(&["-i"])];
const SECOND_OPERAND: &[Subcommand] = &[Subcommand::writes("* *")];

const QUERY: Syntax = Syntax::exact(
    "-i|--inplace|--in-place -f|--from-file= --indent= -o|--output-format= -p|--input-format= --arg|--argjson= \
     --rawfile|--slurpfile|--argfile= --args|--jsonargs -L|--library-path=",
)
.one_reading();

pub const PROGRAMS: &[Program] = &[
    printer("cat|gcat", "").roles(&[PassThrough, Transcribes]),
    printer("less", "-o|-O|--log-file= -p|--pattern=").roles(&[PassThrough]).subcommands(OUTPUT_FLAG),
    printer("head|ghead", "-c|--bytes= -n|--lines=").roles(&[PassThrough]),
    printer("tail|gtail", "-c|--bytes= -n|--lines= -f|-F|--follow")
        .roles(&[PassThrough])
        .subcommands(&[Subcommand::is("", &[Waits]).with(&["-f"])])
        .examples(&[Is("tail -Fn 5 a", Waits), IsNot("tail -n 5 a", Waits)]),
    viewer("sleep|gsleep", "").roles(&[Waits]),
    printer(
        "bzcat colordiff comm|gcomm delta expand|gexpand fmt|gfmt fold|gfold hd hexdump hexyl json_pp more most od|god \
         pr|gpr rev strings unexpand|gunexpand uuencode xzcat zcat zless",
        "",
    ),
    printer("bat|batcat", "-l|--language= --file-name="),
    printer("envsubst", "").roles(&[Transcribes]),
    // These take a separator, which must not be mistaken for a file such as `/`.
    printer("paste|gpaste", "-d|--delimiters="),
    printer("column", "-s|--separator= -o|--output-separator="),
    printer("join|gjoin", "-t= -e= -o="),
    printer("nl|gnl tac|gtac", "-s|--separator|--number-separator="),
    printer(
        "base32|gbase32 base64|gbase64 basenc|gbasenc iconv pv pygmentize sdiff shuf|gshuf",
        "-o|--output= -d|-D|--decode",
    )
    .subcommands(OUTPUT_FLAG),
    printer("sort|gsort", "-o|--output= -k|--key= -t|--field-separator= -S= -T= -h -c|--check")
        .subcommands(OUTPUT_FLAG)
        .examples(&[Is("sort -u a", ReadOnly), IsNot("sort -fo a a", ReadOnly)]),
    printer("uniq|guniq", "-f|--skip-fields= -s|--skip-chars= -w|--check-chars=").subcommands(SECOND_OPERAND),
    printer("xxd", "").subcommands(SECOND_OPERAND),
    printer("cut|gcut", "-d|--delimiter= -f|--fields= -c|-b|--characters|--bytes= --complement"),
    printer("diff|gdiff", "-q|--brief -x|--exclude= -I= -U= -C= -L|--label=").roles(&[Question]),
    viewer("cmp", "").roles(&[Opens, Question]),
    viewer("du file stat|gstat wc|gwc md5sum|gmd5sum sha1sum|gsha1sum sha256sum|gsha256sum shasum", "").roles(&[Opens]),
    viewer("ls|gls", "-I= -w= -a|--all -A|--almost-all").roles(&[Opens]),
    viewer("tree", "-o= -P= -I=").roles(&[Opens]).pattern_flags(&["-P", "-I"]).subcommands(OUTPUT_FLAG),
    viewer("find|gfind", "")
        .syntax(Syntax::go("").one_reading())
        .pattern_flags(&["-name", "-iname", "-path", "-ipath", "-wholename", "-lname", "-regex", "-iregex"])
        .roles(&[Opens])
        .subcommands(&[
            Subcommand::writes("")
                .with(&["-delete", "-exec", "-execdir", "-ok", "-okdir", "-fprint", "-fprint0", "-fprintf", "-fls"]),
            // To find, `--` does not end the expression.
            Subcommand::writes("").only(|call| call.args.dashes.is_some()),
        ])
        .examples(&[Is("find . -name x", ReadOnly), IsNot("find . -name x -delete", ReadOnly)]),
    viewer(
        "fd|fdfind",
        "-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= --min-depth= -S|--size= --changed-within= \
         --changed-before= -j|--threads= -c|--color= -o|--owner= -x|-X|--exec|--exec-batch -H|--hidden \
         -u|--unrestricted -p|--full-path -F|--fixed-strings -g|--glob -0|--print0",
    )
    .pattern_flags(&["-g", "-E"])
    .pattern_first()
    .subcommands(&[Subcommand::writes("").with(&["--exec"])]),
    viewer(
        "grep|ggrep egrep|gegrep fgrep|gfgrep zgrep",
        "-e|--regexp= -f|--file= -r|-R|--recursive|--dereference-recursive -d|--directories= -i|--ignore-case \
         -v|--invert-match -o|--only-matching -q|--quiet|--silent -c|--count -l|--files-with-matches|--name-only \
         -L|--files-without-match -E|-P|--extended-regexp|--perl-regexp -F|--fixed-strings -A|--after-context= \
         -B|--before-context= -C|--context= -m|--max-count= --include= --exclude= --exclude-dir= --label= --no-index \
         --untracked --no-exclude-standard -h -Z|--null -z|--null-data",
    )
    .pattern_flags(&["-e", "--regexp"])
    .pattern_first()
    .roles(&[Question]),
    viewer("rg ag ack", "")
        .syntax(
            Syntax::exact(
                "-e|--regexp= -f|--file= -i|--ignore-case -S|--smart-case -v|--invert-match -o|--only-matching \
                 -q|--quiet -c|--count|--count-matches -l|--files-with-matches|--files-without-match --files \
                 -F|--fixed-strings -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= \
                 -g|--glob|--iglob= -t|--type= -T|--type-not= -.|--hidden -u|--unrestricted \
                 --no-ignore|--no-ignore-vcs -r|--replace= -j|--threads= -M|--max-columns= -E|--encoding= \
                 -d|--max-depth= --sort|--sortr= --color= --colors= --max-filesize= --ignore-file= --type-add=",
            )
            .one_reading(),
        )
        .pattern_flags(&["-g", "-e", "--regexp"])
        .pattern_first()
        .roles(&[Question]),
    viewer(
        "sed|gsed",
        "-i|-I|--in-place=? -e|--expression= -f|--file= -n|--quiet|--silent -l|--line-length= -E|-r|--regexp-extended",
    )
    .roles(&[Transcribes])
    .subcommands(&[Subcommand::writes("").with(&["-i", "-f"]), Subcommand::writes("").only(sed_script_may_write)])
    .examples(&[
        Is("sed -n 1,9p a", ReadOnly),
        Is("sed s/old/new/g week.txt", ReadOnly),
        IsNot("gsed -Ei s/a/b/ a", ReadOnly),
        IsNot("sed -n 1wb a", ReadOnly),
        IsNot("sed -e s/a/b/ge a", ReadOnly),
    ]),
    viewer("jq gojq jaq", "").syntax(QUERY).pattern_first().roles(&[Transcribes]).subcommands(IN_PLACE_FLAG),
    viewer("yq", "")
        .syntax(QUERY)
        .pattern_first()
        .roles(&[Transcribes])
        .subcommands(&[Subcommand::writes("").with(&["-i", "-s", "--split-exp"])])
        .examples(&[Is("yq .name a.yml", ReadOnly), IsNot("yq -s .name a.yml", ReadOnly)]),
    viewer("basename|gbasename", "-s|--suffix="),
    viewer(
        "date|gdate df|gdf dirname|gdirname id printenv|gprintenv readlink|greadlink realpath|grealpath \
         tr|gtr uname whoami",
        "",
    ),
    viewer("which", "").roles(&[Question]),
    program("hostname seq|gseq").roles(&[ReadOnly]),
    program("journalctl").roles(&[Viewer]),
];

/// Whether a script may have `w`, which writes a file, or `e`, which runs a command. Each is also a flag of `s`.
fn sed_script_may_write(call: &ParsedCall) -> bool {
    let first = call.args.operands.first().copied().filter(|_| !call.args.has("-e"));
    let scripts = call.args.values("-e").chain(first);
    scripts.flat_map(|script| script.as_str().split(|c: char| !c.is_ascii_alphabetic())).any(|letters| {
        let rest = letters.trim_start_matches(['e', 'g', 'i', 'I', 'm', 'M', 'p']);
        rest.starts_with(['w', 'W']) || rest.is_empty() && letters.contains('e')
    })
}
