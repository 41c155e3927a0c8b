package transport_test

import (
	"log"
	"net/http"

	"k8s.io/client-go/rest"

	"github.com/kubetrue/kubetrue/transport"
)

func ExampleWrap() {
	config, err := rest.InClusterConfig()
	if err != nil {
		log.Fatal(err)
	}
	// Every client that is made of this config now repairs its writes.
	config.Wrap(transport.Wrap(transport.Options{
		OnFault: func(_ *http.Request, fault transport.Fault) { log.Print(fault) },
	}))
}
