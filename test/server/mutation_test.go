package server_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/kubetrue/kubetrue/internal/rules/mutants"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

var record = flag.Bool("record", false, "ask every server about the mutants that have no verdict, and save the answers")

// inParallel keeps the server busy.
func inParallel(count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(4)
	for i := range count {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // the work tells its failures to the test
}

func refusesMutant(t *testing.T, s *apiserver.Server, m mutants.Mutant) bool {
	return !s.Create(t, json.RawMessage(m.JSON())).OK()
}

// The rules are held against the record offline. This holds the record against the servers.
func TestTheRecordIsTrue(t *testing.T) {
	wanted := versions()
	if *record {
		wanted = mutants.Versions
	}
	for _, version := range wanted {
		t.Run(version, func(t *testing.T) {
			s, r := apiserver.Shared(t, version), mutants.Load(t, version)
			s.InstallCRD(t, []byte(r.CRD))
			if *record {
				complete(t, s, r)
				return
			}
			random := rand.New(rand.NewPCG(1, 2))
			for _, family := range r.Families {
				if family.Refused[0] != refusesMutant(t, s, family.Mutants[0]) {
					t.Fatalf("the record is wrong about the seed %s", family.Mutants[0].Change)
				} else if family.Refused[0] {
					continue
				}
				sample := random.Perm(len(family.Mutants))
				sample = sample[:len(sample)/sampleSize(4, 1)]
				inParallel(len(sample), func(i int) {
					if m := family.Mutants[sample[i]]; refusesMutant(t, s, m) != family.Refused[sample[i]] {
						t.Errorf("the record is wrong about %s", m.Change)
					}
				})
			}
		})
	}
}

func complete(t *testing.T, s *apiserver.Server, r *mutants.Record) {
	for i := range r.Families {
		family := &r.Families[i]
		if family.Refused != nil {
			continue
		}
		family.Refused = make([]bool, len(family.Mutants))
		family.Refused[0] = refusesMutant(t, s, family.Mutants[0])
		if !family.Refused[0] {
			inParallel(len(family.Mutants), func(i int) { family.Refused[i] = refusesMutant(t, s, family.Mutants[i]) })
		}
	}
	r.Save(t)
}

func sampleSize(quick, slow int) int {
	if isSlow {
		return slow
	}
	return quick
}

// Nothing made from the corpus may be committed, so its mutants always go to a server.
func TestMutantsOfPublicManifests(t *testing.T) {
	samples, s := tools.Corpus(t), apiserver.Shared(t, newest)
	crds := slices.DeleteFunc(corpusCRDs(samples), func(crd string) bool { return !strings.Contains(crd, "group: gateway.networking") })
	for _, crd := range crds {
		s.InstallCRD(t, []byte(crd))
	}
	e := newEngine(t, newest, crds...)
	var all []mutants.Mutant
	for _, sample := range samples {
		if sample.Verdict != "accepted" || len(sample.Text) >= 10_000 || strings.Contains(sample.Text, "monitoring.coreos.com/v1") {
			continue
		}
		family, err := mutants.Of(sample.Text, e.Release, e.Catalog)
		if err != nil {
			t.Fatal(err)
		}
		if family != nil && !refusesMutant(t, s, family[0]) {
			all = append(all, family[1:]...)
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	all = all[:sampleSize(2000, 30_000)]

	var refused, caught atomic.Int64
	inParallel(len(all), func(i int) {
		m := all[i]
		answer, problem := s.Create(t, json.RawMessage(m.JSON())), firstError(judge(t, e, m.JSON()))
		switch {
		case answer.OK() && problem != nil:
			t.Errorf("false error: %s: %s", m.Change, problem.Message)
		case answer.OK():
		case problem == nil:
			refused.Add(1)
			t.Logf("missed: %s: %.260v", m.Change, answer)
		default:
			refused.Add(1)
			caught.Add(1)
		}
	})
	t.Logf("%d mutants, %d refused, %d caught", len(all), refused.Load(), caught.Load())
	if caught.Load()*100 < refused.Load()*95 || refused.Load() == 0 {
		t.Error("fewer than 95% of the refusals are caught")
	}
}
