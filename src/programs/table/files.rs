//! Programs that write, move, pack, download or erase files. What each does to which file is worked out in
//! `guard/effects`.

use super::prelude::*;

/// A program whose flags that take a value are all in `flags`, or whose operands are all alike.
const fn utility(names: &'static str, flags: &'static str) -> Program {
    program(names).syntax(Syntax::gnu(flags).one_reading())
}

const COPY: &str = "-t|--target-directory= -T|--no-target-directory -n|--no-clobber -i|--interactive -f|--force -b \
    --backup=? -S|--suffix= --update=? -s|--symbolic-link|--symbolic -h|--no-dereference --sparse= --no-preserve=";
const REMOVE: &str = "-r|-R|--recursive -f|--force --help --version";
const PERMISSIONS: &str = "-R|--recursive --reference= --from= -h";

pub const PROGRAMS: &[Program] = &[
    // Deleting and writing.
    utility("rm|grm|zf_rm", REMOVE).roles(&[Housekeeping, Destructive]),
    utility("srm unlink|gunlink", REMOVE).roles(&[Destructive]),
    utility("rmdir|grmdir", "").roles(&[Housekeeping]),
    program("rimraf del-cli premove")
        .syntax(
            Syntax::exact("-d|--dry-run --impl= --tmp= --max-retries= --retry-delay= --backoff= --cwd=").one_reading(),
        )
        .roles(&[Destructive]),
    utility("shred|gshred", "-n|--iterations= -s|--size= --random-source= -u --remove=?").roles(&[Destructive]),
    utility("truncate|gtruncate", "-s|--size= -r|--reference=").roles(&[Destructive]),
    program("dd|gdd").roles(&[Destructive, Transcribes]),
    utility("crontab", "-u=").roles(&[Destructive]),
    utility("tee|gtee", "-a|--append").roles(&[Viewer, PassThrough, Transcribes, Makes]),
    utility("sponge", "-a|--append").roles(&[Transcribes]),
    utility("touch|gtouch", "-d|--date= -r|--reference= -t= -h").roles(&[Housekeeping, Makes]),
    utility("mkdir|gmkdir", "-m|--mode= -p|--parents").roles(&[Housekeeping, Makes]),
    utility("mktemp|gmktemp", "-p= --tmpdir=? --suffix= -u|--dry-run -d|--directory"),
    utility("patch|gpatch", "-R|--reverse --dry-run -p|--strip= -o|--output= -d|--directory= -b|--backup")
        .roles(&[Patches]),
    program("apply_patch ed").roles(&[Patches]),
    utility("ssh-keygen", "-f= -t= -b= -C= -N= -P= -m= -a=").passwords(&[Password::flag("-N"), Password::flag("-P")]),
    utility("pandoc", "-o|--output="),
    program("openssl")
        .syntax(Syntax::go("-in= -out= -keyout= -noout -text -pubout -pubin -nokeys -passin|-passout|-pass|-password|-k|-K=").one_reading())
        .passwords(&[Password::flag("-passin"), Password::last_of(1).of("passwd"), Password::STDIN.of("passwd")]),
    program("virtualenv venv").syntax(Syntax::exact("--clear -p|--python= --prompt=").one_reading()),
    // Permissions and users.
    utility("chmod|gchmod chown|gchown", PERMISSIONS).roles(&[Housekeeping, Destructive]),
    utility("chgrp|gchgrp chattr", PERMISSIONS),
    utility("setfacl", "-R|--recursive -m|--modify= -x|--remove= -M= -X= --set= --test"),
    utility("userdel deluser", "-r|--remove|--remove-home|--remove-all-files").roles(&[Alters]),
    // Copying, moving and linking.
    utility("cp|gcp ln|gln|zf_ln", COPY).roles(&[Housekeeping, Copies]),
    utility("mv|gmv|zf_mv", COPY).roles(&[Housekeeping, Destructive, Copies]),
    utility(
        "install|ginstall",
        "-t|--target-directory= -T|--no-target-directory -d|--directory -m|--mode= -o|--owner= -g|--group= -b \
         --backup=? -S|--suffix= --strip --strip-program=",
    ),
    program("rsync")
        .syntax(Syntax::exact(
            "-n|--dry-run --list-only -b|--backup --ignore-existing --remove-source-files -e|--rsh= --exclude= \
             --include= -f|--filter= --exclude-from= --include-from= --files-from= --rsync-path= --chmod= --chown= \
             --port= --bwlimit= --timeout= --log-file= --password-file= --link-dest= --backup-dir= --suffix= \
             --max-size= --min-size= -T= -B= -h -a|--archive -r -z|--compress -P --progress --partial --stats \
             -c|--checksum -u|--update -i|--itemize-changes --delete-excluded -H -L -l -K -k -p -t -o -g -D -A -X -x -R \
             -S -W -E -m -d -C -I --human-readable --inplace --hard-links --copy-links --links --perms --times \
             --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after",
        ))
        .roles(&[Destructive]),
    utility("scp", "-i= -P= -o= -F= -J= -l= -c= -S= -D= -X="),
    // Packing.
    utility(
        "gzip|pigz bzip2|pbzip2 xz zstd brotli",
        "-c|--stdout -d|--decompress -k|--keep -t|--test -l|--list -f|--force -S= -T= -o|--output=",
    ),
    utility(
        "tar|gtar|bsdtar",
        "-f|--file= -C|--directory= -c|--create -x|--extract|--get -k|--keep-old-files --skip-old-files \
         -O|--to-stdout --backup=? --strip-components= --exclude= --transform= -T|--files-from= -X= -I= -h \
         --remove-files",
    )
    .roles(&[Opens]),
    utility("zip", "-m|--move -r|--recurse-paths -P= -b= -n= -t= -x|--exclude -i|--include").passwords(&[Password::flag("-P")]),
    utility("unzip", "-o -d= -x= -P= -j").passwords(&[Password::flag("-P")]),
    // Downloading. Curl is with the forges, whose APIs it calls.
    utility(
        "wget",
        "-O|--output-document= -c|--continue -o= -a= -P= -U= -T= -t= -e= -i= -n= --spider \
         --post-file|--body-file= --post-data|--body-data= --header|--password= --method=",
    )
    .roles(&[Downloader]),
    program("aria2c fetch").roles(&[Downloader]),
    program("http https xh")
        .syntax(Syntax::exact("-a|--auth= -A|--auth-type= -o|--output= --cert= --cert-key= --verify=").one_reading())
        .passwords(&[Password::login("-a", ':')])
        .roles(&[Downloader]),
    // Sending.
    utility("nc|ncat|netcat telnet", "-w= -q= -p= -s= -i= -x= -X="),
    utility("mail mailx sendmail mutt msmtp", "-a|-A|--attach= -s|--subject= -r= -c= -b="),
];
