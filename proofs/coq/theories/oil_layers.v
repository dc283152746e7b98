(* Two layers: Theorems 4 and 6 of Shim, Lee and Koo, repaired, and forging.  *)
(*                                                                            *)
(*   trapdoors P V1 V2 Lambda == an equivalent key: the oil spaces O1 and O2  *)
(*                    are the kernels of V1 and V2, and Lambda P is layer 1   *)
(*            images P b == the columns P (b i)                               *)
(*  polar_equations P A b == all rows of all A D(b i), D the differential     *)
From Oilproof Require Import prelude schur quadratic recovery oil rainbow.

Section OilLayers.
Variable F : fieldType.

Section Public.
Variables (m n : nat) (P : forms F m n n).

Record trapdoors a b c (V1 : 'M[F]_(a, n)) (V2 : 'M[F]_(b, n))
    (Lambda : 'M[F]_(c, m)) : Prop := Trapdoors {
  first_vanishes : forall x, V1 *m x = 0 -> Lambda *m public_map P x = 0;
  second_vanishes : trapdoor P V2;
  first_ignores : forall x (y : 'cV_n),
    V2 *m y = 0 -> Lambda *m differential P x *m y = 0 }.

Definition images k (b : 'I_k -> 'cV_n) := columns (fun i => public_map P (b i)).
Definition polar_equations c k (A : 'M_(c, m)) (b : 'I_k -> 'cV_n) :=
  (\sum_i <<A *m differential P (b i)>>)%MS.

Variables (a b c : nat) (V1 : 'M[F]_(a, n)) (V2 : 'M[F]_(b, n)).
Variable Lambda : 'M[F]_(c, m).
Hypothesis key : trapdoors V1 V2 Lambda.

Lemma trapdoors_eqmx a' b' c' (U1 : 'M_(a', n)) (U2 : 'M_(b', n)) (A : 'M_(c', m)) :
  (U1 :=: V1)%MS -> (U2 :=: V2)%MS -> (A :=: Lambda)%MS -> trapdoors U1 U2 A.
Proof.
move=> /eqmxP/andP[_ le1] /eqmxP/andP[_ le2] /eqmxP/andP[leA _].
split=> [x /(sub_kernel le1)|x /(sub_kernel le2)|x y /(sub_kernel le2)].
- by move/(first_vanishes key); apply: sub_kernel.
- exact: (second_vanishes key).
by move/(first_ignores key x); rewrite -!mulmxA; apply: sub_kernel.
Qed.

(* The paper's last step solves these equations for x. Every x satisfies them. *)
Theorem last_step_empty k (B2 : 'M_(n, k)) x :
  V2 *m B2 = 0 -> Lambda *m differential P x *m B2 = 0.
Proof.
move=> VB; apply/sub_kermxP/(submx_trans (kernel_sub (first_ignores key x))).
exact/sub_kermxP.
Qed.

Lemma recover_lambda k (x : 'I_k -> _) : (forall i, V1 *m x i = 0) ->
  (\rank Lambda + \rank (images x) = m)%N -> (kermx (images x) :=: Lambda)%MS.
Proof. by move=> oil; apply/annihilator/columns_eq0 => i; apply: (first_vanishes key). Qed.

Lemma recover_second c' k (A : 'M_(c', m)) (y : 'I_k -> _) : (A :=: Lambda)%MS ->
  \rank (polar_equations A y) = \rank V2 -> (polar_equations A y :=: V2)%MS.
Proof.
move=> AE; apply/sub_rank/sumsmx_subP => i _; rewrite genmxE (eqmxMr _ AE).
exact/kernel_sub/(first_ignores key).
Qed.

Lemma recover_first c' k (A : 'M_(c', m)) (x : 'I_k -> _) : (A :=: Lambda)%MS ->
  (forall i, V1 *m x i = 0) ->
  \rank (polar_equations A x) = \rank V1 -> (polar_equations A x :=: V1)%MS.
Proof.
move=> AE oil; apply/sub_rank/sumsmx_subP => i _; rewrite genmxE (eqmxMr _ AE).
apply: kernel_sub => y Vy; rewrite -mulmxA differentialE !mulmxBr.
by rewrite !(first_vanishes key) ?subr0 // mulmxDr oil Vy addr0.
Qed.

(* Theorem 4. The attacker chooses the x in the kernel of U1, and any y. *)
Theorem leak_recovers_layers t k l l' (w : 'I_k.+1 -> _) s
    (x : 'I_l -> _) (y : 'I_l' -> _) :
  let U1 := differences s *m pinvmx (differences w) in
  let A := kermx (images x) in let U2 := polar_equations A y in
  (forall i, vinegar V1 t (w i) = s i) -> \rank (differences w) = n ->
  (forall i, U1 *m x i = 0) -> (\rank Lambda + \rank (images x) = m)%N ->
  \rank U2 = \rank V2 ->
  [/\ trapdoors U1 U2 A, U1 = V1, (U2 :=: V2)%MS & (A :=: Lambda)%MS].
Proof.
move=> U1 A U2 leaked free; have -> : U1 = V1 := leak_recovers leaked free.
move=> oil /(recover_lambda oil) AE /(recover_second AE) U2E.
by split=> //; apply: trapdoors_eqmx.
Qed.

(* Theorem 6. With o2 oil variables in layer 2, it takes o2 + 1 signatures. *)
Theorem reuse_recovers_layers t k l (w : 'I_k.+1 -> _) s (y : 'I_l -> _) :
  let x i := w (lift ord_max i) - w ord_max in let A := kermx (images x) in
  let U1 := polar_equations A x in let U2 := polar_equations A y in
  (forall i, vinegar V1 t (w i) = s) -> (\rank Lambda + \rank (images x) = m)%N ->
  \rank U1 = \rank V1 -> \rank U2 = \rank V2 ->
  [/\ trapdoors U1 U2 A, (U1 :=: V1)%MS, (U2 :=: V2)%MS & (A :=: Lambda)%MS].
Proof.
move=> x A U1 U2 same; have oil i : V1 *m x i = 0.
  by apply: (@reuse_oil _ _ _ _ t); rewrite !same.
move=> /(recover_lambda oil) AE /(recover_first AE oil) U1E /(recover_second AE) U2E.
by split=> //; apply: trapdoors_eqmx.
Qed.

(* Two linear systems. The second has m equations in fewer unknowns, and yet  *)
(* a solution, because the first has made its right side orthogonal to Lambda. *)
Theorem forge_layers k1 k2 (B1 : 'M_(n, k1)) (B2 : 'M_(n, k2)) x y1 target :
  let x' := x + B1 *m y1 in V1 *m B1 = 0 -> V2 *m B2 = 0 ->
  Lambda *m differential P x *m B1 *m y1 = Lambda *m (target - public_map P x) ->
  (\rank Lambda + \rank (differential P x' *m B2) = m)%N ->
  exists2 y2, differential P x' *m B2 *m y2 = target - public_map P x' &
              public_map P (x' + B2 *m y2) = target.
Proof.
move=> x' VB1 VB2 y1E rk.
have [||y2 y2E] := @kernel_span _ _ _ _ Lambda (differential P x' *m B2)
                                (target - public_map P x') _ rk.
- by rewrite mulmxA last_step_empty.
- rewrite public_mapD !opprD !addrA 2!mulmxBr -y1E.
  set square := Lambda *m public_map P _; rewrite !mulmxA subrr sub0r /square.
  by rewrite (first_vanishes key) ?oppr0 // mulmxA VB1 mul0mx.
by exists y2; rewrite // (oil_affine (second_vanishes key)) // y2E addrC subrK.
Qed.

End Public.

(* Dense secret maps, and so every key form. *)
Theorem secret_trapdoors v o1 o2 (Q : central F v o1 o2) (P : forms F _ _ _)
    (S : 'M_(o1 + o2)) (T : 'M_(v + o1 + o2)) : S \in unitmx ->
  (forall x, public_map P x = S *m public_map (central_map Q) (T *m x)) ->
  trapdoors P (usubmx (usubmx T)) (usubmx T) (usubmx (invmx S)).
Proof.
move=> uS PE; pose one := uov.central_map (layer1 Q).
have TE x : T *m x = col_mx (col_mx (usubmx (usubmx T *m x))
                     (dsubmx (usubmx T *m x))) (dsubmx T *m (x : 'cV__)).
  by rewrite vsubmxK -mul_col_mx vsubmxK.
have layer x : usubmx (invmx S) *m public_map P x = public_map one (usubmx T *m x).
  rewrite [LHS]mul_usub_mx PE mulKmx // TE substitute_affine col_mxKu.
  by rewrite -uov.substitute_affine vsubmxK.
have zero (x : 'cV_(v + o1)) : usubmx x = 0 -> public_map one x = 0.
  move=> x0; rewrite -[x]vsubmxK x0 uov.substitute_affine substitute0.
  by rewrite mul0mx addr0.
split=> [x Vx|x Vx|x y Vy].
- by rewrite layer zero // -mul_usub_mx.
- rewrite PE TE Vx !linear0 substitute_affine /= !contract0 /public_map.
  by rewrite !(mulmx0, mul0mx, addr0) col_mx0 mulmx0.
rewrite -mulmxA differentialE !mulmxBr !layer mulmxDr Vy addr0.
by rewrite [public_map _ 0]mulmx0 subr0 subrr.
Qed.

Theorem complete_vinegar_layers v o1 o2 s (K : maps F v o1 o2) Q u system target :
  vinegar (usubmx (usubmx (secret_T K))) 0 (complete s K Q u system target).2.2 = u.
Proof. by rewrite /vinegar addr0 !mul_usub_mx final_map_correct !col_mxKu. Qed.

End OilLayers.
