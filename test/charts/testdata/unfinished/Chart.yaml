apiVersion: v2
name: unfinished
version: 1.0.0
