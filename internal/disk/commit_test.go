//go:build unix

package disk

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// inRepository runs a script in one with a commit of the files a, dir/b and dir/c. It gives its root.
func inRepository(t *testing.T, script string) (root string) {
	t.Helper()
	top := RealPath(t.TempDir())
	t.Setenv("HOME", top)
	t.Setenv("XDG_CONFIG_HOME", top)
	shell(t, top, `
		git config --global user.name test; git config --global user.email test@example.com
		git config --global protocol.file.allow always
		git init -q repo; cd repo; mkdir dir
		printf 'a\n1\n' >a; echo b >dir/b; echo c >dir/c; save`)
	return strings.TrimSpace(shell(t, filepath.Join(top, "repo"), "{\n"+script+"\n} >&2; pwd"))
}

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	var stderr strings.Builder
	sh := exec.Command("sh", "-ec", "save() { git add -A; git commit -q --allow-empty -m save; }\n"+script)
	sh.Dir, sh.Env, sh.Stderr = dir, GitEnvironment(), &stderr
	out, err := sh.Output()
	if err != nil {
		t.Fatal(script, err, stderr.String())
	}
	return string(out)
}

func snapshotAt(t *testing.T, root, ref string) (today, then *Snapshot, changed string) {
	t.Helper()
	commit, err := OpenCommit(root, ref)
	if err != nil {
		t.Fatal(err)
	}
	today = WorkingTree()
	today.AdmitNamed(root)
	return today, today.At(commit), strings.ReplaceAll(strings.Join(commit.Changed, " "), root+"/", "")
}

const (
	absent = "<absent>"
	// cipher has git keep the files in another form, and notes each time that it runs.
	cipher = `git config filter.cipher.clean 'echo >>../ran; tr a-z b-za'; git config filter.cipher.smudge 'echo >>../ran; tr b-za a-z'
		echo 'a filter=cipher' >.gitattributes; git add --renormalize .; save; rm ../ran; `
	submodule = `git clone -q . ../other; git submodule -q add ../other sub; save; `
	pointer   = `printf 'version 1\noid sha256:87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7\nsize 2\n' >a; save; `
)

func TestWhatHasChangedSinceACommit(t *testing.T) {
	// The file named had that text at the commit.
	type want struct{ script, changed, name, text string }
	for title, w := range map[string]want{
		"nothing":               {"true", "", "a", "a\n1\n"},
		"edited":                {"echo x >a", "a", "a", "a\n1\n"},
		"edited within a tick":  {`touch -r a ../time; printf 'a\n2\n' >a; touch -r ../time a`, "a", "a", "a\n1\n"},
		"staged":                {"echo x >a; git add a", "a", "a", "a\n1\n"},
		"staged and taken back": {"echo x >dir/b; git add -A; echo b >dir/b", "", "dir/b", "b\n"},
		"touched":               {"touch -t 200001010000 a", "", "a", "a\n1\n"},
		"deleted":               {"rm -r dir", "dir/b dir/c", "dir/b", "b\n"},
		"no longer tracked":     {"git rm -q --cached a", "", "a", "a\n1\n"},
		"added":                 {"mkdir new; echo x >new/x; echo y >y; echo z >z; git add y; git add -N z", "new/x y z", "new", absent},
		"ignored":               {"echo x >.git/info/exclude; echo secret >x", "", "x", "secret\n"},
		"ignored in a chart":    {"touch Chart.yaml; save; mkdir new; echo x >new/.gitignore; echo secret >new/x", "new/.gitignore", "new/x", "secret\n"},
		"in conflict":           {"git checkout -qb b; echo 2 >a; save; git checkout -q -; echo 3 >a; save; git merge b || true", "a", "a", "3\n"},
		"a link":                {"ln -s dir/b link; save; ln -sf dir/c link", "link", "link", "b\n"},
		"what a link leads to":  {"ln -s dir link; save; echo x >dir/b", "dir/b", "link/b", "b\n"},
		"a folder is a link":    {"mv dir moved; ln -s moved dir; echo x >moved/b", "dir dir/b dir/c moved/b moved/c", "dir/b", "b\n"},
		"a link led out":        {"echo secret >../out; ln -s ../out link; save; rm link", "link", "link", "<outside>"},
		"a file is a folder":    {"rm a; mkdir a; echo x >a/x", "a a/x", "a", "a\n1\n"},

		"autocrlf":          {"git config core.autocrlf true; rm a; git checkout a; touch -t 200001010000 a", "", "a", "a\r\n1\r\n"},
		"autocrlf, edited":  {`git config core.autocrlf true; printf 'a\r\n2\r\n' >a`, "a", "a", "a\r\n1\r\n"},
		"autocrlf, deleted": {"git config core.autocrlf true; rm a", "a", "a", "a\r\n1\r\n"},
		"eol":               {"echo 'a eol=crlf' >.gitattributes; save; rm a; git checkout a", "", "a", "a\r\n1\r\n"},
		"eol, deleted":      {"echo 'a eol=crlf' >.gitattributes; save; rm a", "a", "a", "a\r\n1\r\n"},
		"a filter":          {cipher, "", "a", "a\n1\n"},
		"a filter, racy":    {cipher + "touch -r a .git/index", "", "a", "a\n1\n"},
		"a filter, edited":  {cipher + "echo more >>a", "a", "a", "b\n1\n"},
		"LFS":               {pointer + "echo a >a", "", "a", "a\n"},
		"a racy clone":      {"git clone -q . ../clone; cd ../clone; touch -t 200001010000 .git/index", "", "a", "a\n1\n"},
		"a hook":            {`git config core.fsmonitor 'echo >>../ran'; echo x >a`, "a", "a", "a\n1\n"},
		"SHA-256":           {"rm -rf .git; git init -q --object-format=sha256; save; touch -t 200001010000 a; echo x >dir/b", "dir/b", "dir/b", "b\n"},

		"assumed unchanged": {"git update-index --assume-unchanged a; echo x >a", "", "a", "x\n"},
		"skipped":           {"git update-index --skip-worktree a; echo x >a", "", "a", "x\n"},
		"sparse":            {"git sparse-checkout set --cone none", "", "dir/b", absent},
		"sparse, changed":   {"echo x >dir/b; rm dir/c; save; git sparse-checkout set --cone none; git reset -q --soft HEAD~", "", "dir", absent},
		"a linked worktree": {"git worktree add -q ../linked; cd ../linked; echo x >a", "a", "a", "a\n1\n"},

		"a submodule":             {submodule, "", "sub/a", "a\n1\n"},
		"a submodule, edited":     {submodule + "echo x >sub/a; echo x >sub/x", "sub/a sub/x", "sub/a", "a\n1\n"},
		"a submodule, moved on":   {submodule + "(cd sub; echo x >a; save)", "sub sub/a", "sub/a", "a\n1\n"},
		"a submodule, added":      {submodule + "git reset -q --soft HEAD~", ".gitmodules sub", "sub/a", absent},
		"a submodule, left empty": {submodule + "git submodule -q deinit sub", "", "sub/a", absent},
		"an empty one, moved on":  {submodule + "git submodule -q deinit sub; git update-index --cacheinfo 160000,$(git rev-parse HEAD),sub", "sub", "sub/a", absent},
	} {
		t.Run(title, func(t *testing.T) {
			root := inRepository(t, w.script)
			index, _ := os.ReadFile(indexOf(root))
			_, then, changed := snapshotAt(t, root, "HEAD")
			if text := textAt(then, filepath.Join(root, w.name)); changed != w.changed || text != w.text {
				t.Errorf("%q has changed, and %s was %q", changed, w.name, text)
			}
			if after, _ := os.ReadFile(indexOf(root)); len(index) == 0 || string(after) != string(index) {
				t.Error("the index was not found, or was written")
			}
			if Exists(filepath.Join(root, "..", "ran")) {
				t.Error("a program of the repository's has run")
			}
		})
	}
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	root := inRepository(t, `echo x >a; save; git config uploadpack.allowFilter true
		git clone -q --filter=blob:none "file://$PWD" ../clone; cd ../clone`)
	if _, _, changed := snapshotAt(t, root, "HEAD"); changed != "" {
		t.Error(changed)
	}
	if _, err := OpenCommit(root, "HEAD~"); err == nil || !strings.Contains(err.Error(), "git lacks a") {
		t.Error(err)
	}
}

func TestACommitKeepsWhatARunRepairs(t *testing.T) {
	root := inRepository(t, "true")
	today, then, _ := snapshotAt(t, root, "HEAD")
	path := filepath.Join(root, "dir", "b")
	content, err := today.Open(File{Path: path, Abs: path})
	if err != nil {
		t.Fatal(err)
	}
	defer content.Close()
	if err := content.Rewrite(path, InMemory([]byte("repaired"))); err != nil {
		t.Fatal(err)
	}
	if text := textAt(then, path); text != "b\n" || then.IsSame(path) || then.IsAllSame(root) {
		t.Errorf("it was %q, or counts as the same", text)
	}
}
