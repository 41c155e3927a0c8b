package apiserver

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// patience is how long anything may take on a very busy machine.
const patience = 3 * time.Minute

var errExited = errors.New("exited")

// process is a child that dies with the test binary.
type process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func spawn(dir, program string, args ...string) (*process, error) {
	p := &process{
		cmd:    exec.Command(program, args...),
		log:    filepath.Join(dir, filepath.Base(program)+".log"),
		exited: make(chan struct{}),
	}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	dieWithParent(p.cmd)
	started := make(chan error)
	go func() {
		// The kernel ties the child to the thread that started it, so keep that thread.
		runtime.LockOSThread()
		defer close(p.exited)
		err := p.cmd.Start()
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // it is always killed
		}
	}()
	return p, errors.Join(<-started, log.Close())
}

// await polls ready for as long as the process lives.
func (p *process) await(ready func() bool) error {
	deadline := time.After(patience)
	for !ready() {
		select {
		case <-p.exited:
			return fmt.Errorf("%s %w:\n%s", p.cmd.Path, errExited, p.lastWords())
		case <-deadline:
			return fmt.Errorf("%s is not ready after %v:\n%s", p.cmd.Path, patience, p.lastWords())
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

func (p *process) lastWords() []byte {
	log, _ := os.ReadFile(p.log)
	return log[max(0, len(log)-2000):]
}

func (p *process) kill() {
	if p != nil && p.cmd.Process != nil {
		_ = p.cmd.Process.Kill() // it may be gone already
		<-p.exited
	}
}

// freePorts finds distinct loopback ports. Another process may yet take one first.
func freePorts() (ports [3]int, err error) {
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return ports, err
		}
		defer listener.Close()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}
