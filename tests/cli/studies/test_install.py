"""`make install` and `make deb`, the man page, and completion in bash and zsh."""

import re
import shlex
import subprocess

import pytest
from support.assay import BUILD, ROOT, SAMPLES

# Types a line into an interactive zsh, presses Tab, and prints the line that this leaves.
ZSH_TYPIST = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=(. $fpath); autoload -Uz compinit _assay; compinit -D -u; compdef _assay assay'
zpty -w shell 'show() { print -r -- "$BUFFER" >> lines; BUFFER= }; zle -N show; bindkey "^T" show'
zpty -w shell 'print READY$((1 + 1))'
zpty -r shell output '*READY2*'
for line in "$@"; do zpty -w -n shell "$line"$'\t\C-t'; done
zpty -w shell 'print DONE$((1 + 1))'
zpty -r shell output '*DONE2*'
zpty -d shell
"""


def output(assay, *command, **more):
    result = subprocess.run(
        command, cwd=assay.folder, env=assay.env | more, capture_output=True, encoding="utf-8", timeout=300
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def make(assay, *arguments, **more):
    """With `-o all` the binary under test is taken as it is."""
    return output(assay, "make", "-s", "-C", ROOT, "-o", "all", f"BUILD={BUILD}", *arguments, **more)


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def generate(assay, format, name):
    (assay.folder / name).write_text(assay.run("help", "--format", format).stdout)


def commands(assay):
    return re.findall(r"^  assay ([a-z]+)", assay.run("help").stdout, re.M)


def check_page(assay, program):
    output(assay, program, "import", "w.assay", SAMPLES / "world.jsonl")
    output(assay, program, "pack", "w.assay", "--for", "a1", "-o", "a1.html")
    page = (assay.folder / "a1.html").read_text()
    assert all(path.read_text() in page for path in ROOT.glob("assets/page/*.*s")) and "饺子" in page


def test_an_install_works_outside_the_checkout_and_uninstall_leaves_no_file(assay):
    stage = assay.folder / "the stage"
    make(assay, "install", f"DESTDIR={stage}", "PREFIX=/opt/a")
    assert files(stage / "opt/a") == [
        "bin/assay",
        "share/bash-completion/completions/assay",
        *(f"share/doc/assay/examples/{path.name}" for path in sorted(ROOT.glob("docs/examples/*.*"))),
        "share/man/man1/assay.1",
        "share/zsh/site-functions/_assay",
    ]
    output(assay, stage / "opt/a/bin/assay", "import", "s.assay", SAMPLES / "outputs.jsonl")
    assert re.search(
        "lexical: [1-9]", output(assay, stage / "opt/a/bin/assay", "score", "s.assay", "lexical")
    )
    check_page(assay, stage / "opt/a/bin/assay")
    make(assay, "uninstall", f"DESTDIR={stage}", "PREFIX=/opt/a")
    assert files(stage) == []


def test_the_package_depends_on_linked_and_loaded_libraries(assay):
    make(assay, "deb", f"DEB_FOLDER={assay.folder}", DPKG_DEB_COMPRESSOR_TYPE="none")
    (package,) = assay.folder.glob("assay_*.deb")
    depends = output(assay, "dpkg-deb", "--field", package, "Depends")
    for library in ("sqlite3", "icu", "dnnl", "curl", "ssl", "archive", "xml2", "pangocairo"):
        assert f"lib{library}" in depends
    assert "-dev" not in depends
    contents = output(assay, "dpkg-deb", "--contents", package)
    for path in ("bin/assay", "share/man/man1/assay.1.gz", "share/zsh/vendor-completions/_assay"):
        assert re.search(rf"root/root .* \./usr/{path}$", contents, re.M)
    output(assay, "dpkg-deb", "--extract", package, "unpacked")
    check_page(assay, assay.folder / "unpacked/usr/bin/assay")


def test_the_man_page_has_every_command_and_flag_of_the_help(assay):
    generate(assay, "man", "assay.1")
    page = output(assay, "sh", "-c", "groff -man -ww -Tutf8 -P-cbou assay.1 2>&1")
    assert "warning" not in page and not re.search("@[A-Z]+@", page)
    sections = dict(re.findall(r"^   assay ([a-z]+)(.*?)(?=^   assay |^\S)", page, re.M | re.S))
    assert list(sections) == commands(assay)
    for command, section in sections.items():
        listed = assay.run("help", command).stdout.split("\n\n")[1:2]
        for flag in re.findall(r"^  (?:-., )?(--\S+)", "".join(listed), re.M):
            assert flag in section


COMPLETIONS = {
    "assay mer": "merge",
    "assay score s.assay lex": "lexical",
    "assay score -j 2 --dry-run s.assay --as x lex": "lexical",
    "assay score s.assay lexical --sha": "--shard",
    "assay probe s.assay stereo": "stereoset",
    "assay report s.assay agr": "agreement",
    "assay open s.assay --task cul": "culture",
    "assay model rem": "remove",
    "assay corpus s.assay sea": "search",
    "assay score s.assay claims --option rer": "reranker=",
    "assay probe s.assay bbq --option pre": "precision=",
    "assay plan s.assay spans --option gui": "guideline=",
    "assay help clus": "clusters",
}


def test_bash_completes(assay):
    generate(assay, "bash", "assay.bash")
    # Bash cuts words at = and :, and itself offers files where the function offers nothing.
    cases = COMPLETIONS | {
        "assay score --where id : o1 --as = x s.assay lex": "lexical",
        "assay score lex": "",
        "assay score s.assay nli : some/model --option unit = s": "sentence",
        "assay report s.assay rank --option = ties =": "share position",
        "assay score s.assay lexical --option rer": "",
    }
    script = ". ./assay.bash\n"
    for words in map(str.split, cases):
        script += f"COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}\n"
        script += '_assay; echo "${COMPREPLY[*]}"\n'
    assert output(assay, "bash", "-c", script).splitlines() == list(cases.values())


def test_zsh_completes(assay):
    generate(assay, "zsh", "_assay")
    (assay.folder / "study.assay").touch()
    cases = COMPLETIONS | {"assay list stu": "study.assay", "assay stu": "study.assay"}
    cases["assay score s.assay nli:some/model --option unit=s"] = "unit=sentence"
    output(assay, "zsh", "-f", "-c", ZSH_TYPIST, "typist", *cases, TERM="xterm")
    lines = (assay.folder / "lines").read_text().splitlines()
    assert [line.split()[-1].rstrip("=") for line in lines] == [word.rstrip("=") for word in cases.values()]


@pytest.mark.parametrize("arguments", [("--format", "fish"), ("score", "--format", "man")])
def test_wrong_usage(assay, arguments):
    assert "format" in assay.run("help", *arguments, status=2).stderr


def test_the_list_of_commands_fits_a_small_terminal(assay):
    assert max(len(line) for line in assay.run("help").stdout.splitlines()) < 80
